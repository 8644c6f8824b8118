#include "driver/describe_particles.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "nbody/files/particle_file.hpp"

namespace sparsec {
namespace {

void describe_types(const Communicator& comm, std::span<const Particle> particles,
                    const ParticleFileFacts& facts, Log& log) {
  const TypeCounts counts = count_by_type(comm, particles);
  std::array<double, particle_types> masses{};
  for (const Particle& particle : particles) masses[particle.label.type] += particle.mass;
  comm.reduce_each(std::span<double>(masses));
  for (int type = 0; type < particle_types; ++type) {
    if (counts[type] == 0) continue;
    const double softening = facts.softenings[type];
    log.info("  type {}: {}, mass {:.9g}{}", type, counted(counts[type], "particle"), masses[type],
             softening > 0 ? fmt::format(", softening {:.6g}", softening) : "");
  }
}

void describe_sums(const Communicator& comm, std::span<const Particle> particles, Log& log) {
  double mass = 0;
  double kinetic_energy = 0;
  Vec3 moment{};
  for (const Particle& particle : particles) {
    mass += particle.mass;
    kinetic_energy += particle.mass * dot(particle.velocity, particle.velocity) / 2;
    moment += particle.mass * particle.position;
  }
  mass = comm.sum(mass);
  const Vec3 centre = (mass > 0 ? 1 / mass : 0) * comm.sum(moment);
  log.info("  total mass {:.9g}, kinetic energy {:.9g}", mass, comm.sum(kinetic_energy));
  log.info("  centre of mass ({:.6g}, {:.6g}, {:.6g})", centre.x, centre.y, centre.z);
  log.info("  ids from {} to {}", comm.min(particles.empty() ? UINT64_MAX : particles.front().id),
           comm.max(particles.empty() ? 0 : particles.back().id));
}

void describe_header(const ParticleFileFacts& facts, Log& log) {
  if (facts.pieces.size() == 2 && facts.pieces.back().extension() == ".iord") {
    log.info("  with the ids in {}", facts.pieces.back().filename().string());
  } else if (facts.pieces.size() > 1) {
    log.info("  in {}, {} to {}", counted(std::ssize(facts.pieces), "file"),
             facts.pieces.front().filename().string(), facts.pieces.back().filename().string());
  }
  if (facts.units) {
    log.info("  units of {:.7g} cm, {:.7g} cm/s and {:.7g} g", facts.units->length,
             facts.units->velocity, facts.units->mass);
  }
  if (facts.gravitational_constant) log.info("  G = {}", *facts.gravitational_constant);
  if (facts.is_gadget && !facts.units && !facts.gravitational_constant) {
    log.info("  no units are stored, so a run needs gravity.G or [units]");
  }
  if (facts.cosmological) log.info("  not an isolated system: {}", *facts.cosmological);
  if (!facts.other_fields.empty()) log.info("  not read: {}", fmt::join(facts.other_fields, ", "));
}

}  // namespace

void describe_particles(const Communicator& comm, const Path& path, Log& log) {
  const ParticleFileFacts facts = inspect_particle_file(comm, path);
  const std::vector<Particle> particles = read_particle_file(comm, path, {}, log);
  log.info("{}: {}{}", facts.format, counted(comm.sum(std::ssize(particles)), "particle"),
           facts.time ? fmt::format(" at time {}", *facts.time) : "");
  describe_types(comm, particles, facts, log);
  describe_sums(comm, particles, log);
  describe_header(facts, log);
}

}  // namespace sparsec
