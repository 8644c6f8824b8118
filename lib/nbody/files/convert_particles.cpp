#include "nbody/files/convert_particles.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "nbody/files/particle_writers.hpp"
#include "nbody/files/tipsy_format.hpp"

namespace sparsec {
namespace {

struct ParticleOutput {
  std::string_view name;
  std::array<std::string_view, 2> extensions;
  void (*write)(const Communicator&, const Path&, const SavedParticles&, Log&);
  bool keeps_time = true;
  bool keeps_physics = true;  ///< units, G and cosmology
  bool keeps_softening = true;
  Path (*side_file)(const Path&) = nullptr;
};

constexpr auto particle_outputs = std::to_array<ParticleOutput>({
    {.name = "gadget-hdf5", .extensions = {"hdf5", "h5"}, .write = write_gadget_hdf5},
    {.name = "tipsy",
     .extensions = {"tipsy", "std"},
     .write = write_tipsy,
     .keeps_physics = false,
     .side_file = tipsy::id_file_of},
    {.name = "table", .extensions = {"txt", "txt"}, .write = write_table, .keeps_softening = false},
    {.name = "csv",
     .extensions = {"csv", "csv"},
     .write = write_csv,
     .keeps_time = false,
     .keeps_physics = false,
     .keeps_softening = false},
});

void report_losses(const FileConversion& conversion, const ParticleOutput& format,
                   const ParticleFileFacts& facts, Log& log) {
  const std::string name = conversion.to.string();
  std::vector<std::string> lost;
  if (!format.keeps_time && facts.time.value_or(0) != 0) {
    lost.push_back(fmt::format("the time, {}", facts.time.value_or(0)));
  }
  if (!format.keeps_physics && facts.units) lost.emplace_back("the units");
  if (!format.keeps_physics && facts.gravitational_constant) {
    lost.push_back(fmt::format("G = {}", *facts.gravitational_constant));
  }
  if (!format.keeps_softening && std::ranges::max(facts.softenings) > 0) {
    lost.emplace_back("the softening");
  }
  if (!lost.empty()) log.note("{} cannot hold {}", name, fmt::join(lost, "; "));
  if (!facts.other_fields.empty()) {
    log.note("not converted: {}", fmt::join(facts.other_fields, ", "));
  }
  if (facts.cosmological && !format.keeps_physics) {
    log.note("{} is no isolated system: {}. {} cannot hold that, so a run will not refuse it",
             conversion.from.string(), *facts.cosmological, name);
  } else if (facts.cosmological && facts.cosmology.matter_density > 0) {
    log.note("the numbers keep their factors of a and h, in which codes differ");
  }
  const bool is_gadget = facts.is_gadget || format.write == write_gadget_hdf5;
  if (is_gadget && !facts.units && !facts.gravitational_constant) {
    log.note("{} stores no units; give gravity.G or [units] when you run it", name);
  }
}

}  // namespace

bool names_particle_format(const FileConversion& conversion) {
  return find_output_format(conversion, particle_outputs) != nullptr;
}

void convert_particles(const Communicator& comm, const FileConversion& conversion, Log& log) {
  const ParticleFileFacts facts = inspect_particle_file(comm, conversion.from);
  const ParticleOutput& format = output_format(conversion, particle_outputs, "particles");
  if (conversion.wants_gzip()) {
    throw input_error("particles are not written with gzip; leave out the .gz");
  }
  require_free(comm, conversion, conversion.to, facts.pieces);
  if (format.side_file != nullptr) {
    require_free(comm, conversion, format.side_file(conversion.to), facts.pieces);
  }

  const std::vector<Particle> particles = read_particle_file(comm, conversion.from, {}, log);
  format.write(comm, conversion.to, {particles, facts, count_by_type(comm, particles)}, log);
  log.info("wrote {}: {}", conversion.to.string(),
           counted(comm.sum(std::ssize(particles)), "particle"));
  report_losses(conversion, format, facts, log);
}

}  // namespace sparsec
