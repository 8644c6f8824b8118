#include "driver/describe_file.hpp"

#include "core/text.hpp"
#include "driver/summary.hpp"
#include "io/checkpoint.hpp"
#include "nbody/files/snapshot.hpp"
#include "nbody/files/table_reader.hpp"
#include "sparse/files/market_header.hpp"
#include "sparse/files/market_reader.hpp"
#include "sparse/matrix_facts.hpp"

namespace sparsec {
namespace {

void describe_checkpoint(const Communicator& comm, const Path& path, Log& log) {
  const auto file = open_checkpoint(comm, path);
  log.info("checkpoint at step {}, written by sparsec {}; its checksum is right",
           file->value<std::int64_t>("", "step"), file->value<std::string>("", "version"));
  const auto settings = record_from_json(file->value<std::string>("", "settings"));
  for (const auto& [key, value] : settings.value_or(Record())) log.info("  {} = {}", key, value);
}

void describe_hdf5(const Path& path, Log& log) {
  const Hdf5Reader file(path);
  if (file.has("x")) {
    log.info("solution with {}", counted(file.row_count("x"), "row"));
    return;
  }
  if (!file.has("Header")) {
    throw input_error("{} is an HDF5 file, but no checkpoint, snapshot or solution", path.string());
  }
  log.info("snapshot at time {}", read_snapshot_time(path));
  for (int type = 0; type < particle_types; ++type) {
    const std::string group = fmt::format("PartType{}", type);
    if (!file.has(group)) continue;
    log.info("  type {}: {}", type, counted(file.row_count(group + "/Coordinates"), "particle"));
  }
}

void describe_matrix(const Communicator& comm, const Path& path, Log& log) {
  const TextFile file(comm, path);
  const MarketHeader header = read_market_header(file, log);
  log.info("Matrix Market file, {} by {}, with {} stored", header.rows, header.columns,
           counted(header.entries, "entry"));
  if (header.rows != header.columns || header.rows == 0) return;

  Log silent;  // the header's notes are already given
  const MatrixFacts facts = examine(comm, read_matrix<double>(comm, path, silent));
  log.info("  {}, {:.1f} per row", counted(facts.nonzeros, "nonzero"),
           static_cast<double>(facts.nonzeros) / static_cast<double>(facts.rows));
  const char* const otherwise = facts.triangular ? "triangular" : "not symmetric";
  log.info("  {}", facts.symmetric() ? "symmetric" : otherwise);
  if (facts.zero_diagonal) {
    log.info("  the diagonal has zeros, the first in row {}", *facts.zero_diagonal + 1);
  }
}

void describe_table(const Communicator& comm, const Path& path, Log& log) {
  const std::vector<Particle> particles = read_particle_table(comm, path, {}, log);
  double mass = 0;
  double kinetic_energy = 0;
  Vec3 moment{};
  std::array<GlobalIndex, particle_types> counts{};
  for (const Particle& particle : particles) {
    ++counts[particle.type];
    mass += particle.mass;
    kinetic_energy += particle.mass * dot(particle.velocity, particle.velocity) / 2;
    moment += particle.mass * particle.position;
  }
  mass = comm.sum(mass);
  const Vec3 centre = (mass > 0 ? 1 / mass : 0) * comm.sum(moment);
  const GlobalIndex total = comm.partition_of(particles.size()).total();
  log.info("particle table with {}", counted(total, "particle"));
  comm.reduce_each(std::span<GlobalIndex>(counts));
  for (int type = 0; type < particle_types; ++type) {
    if (counts[type] == 0 || counts[Particle().type] == total) continue;
    log.info("  type {}: {}", type, counted(counts[type], "particle"));
  }
  log.info("  total mass {:.9g}, kinetic energy {:.9g}", mass, comm.sum(kinetic_energy));
  log.info("  centre of mass ({:.6g}, {:.6g}, {:.6g})", centre.x, centre.y, centre.z);
}

}  // namespace

void describe_file(const Communicator& comm, const Path& path, Log& log) {
  if (is_checkpoint(path)) {
    describe_checkpoint(comm, path, log);
  } else if (MappedFile(path).contents().starts_with("\x89HDF")) {
    describe_hdf5(path, log);
  } else if (path.extension() == ".mtx" || has_market_banner(TextFile(comm, path).text())) {
    describe_matrix(comm, path, log);
  } else {
    describe_table(comm, path, log);
  }
}

}  // namespace sparsec
