#include "driver/describe_file.hpp"

#include <array>

#include "core/text.hpp"
#include "driver/summary.hpp"
#include "io/checkpoint.hpp"
#include "nbody/files/snapshot.hpp"
#include "nbody/files/table_reader.hpp"
#include "sparse/files/matrix_file.hpp"
#include "sparse/files/typed_rows.hpp"
#include "sparse/files/vector_writer.hpp"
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

void describe_snapshot(const Path& path, Log& log) {
  const Hdf5Reader file(path);
  log.info("snapshot at time {}", read_snapshot_time(path));
  for (int type = 0; type < particle_types; ++type) {
    const std::string group = fmt::format("PartType{}", type);
    if (!file.has(group)) continue;
    log.info("  type {}: {}", type, counted(file.row_count(group + "/Coordinates"), "particle"));
  }
}

void describe_square(const MatrixFacts& facts, bool complex, Log& log) {
  const std::string_view symmetric = complex ? "Hermitian" : "symmetric";
  if (facts.triangular) {
    log.info("  triangular");
  } else {
    log.info("  {}{}", facts.symmetric() ? "" : "not ", symmetric);
  }
  if (facts.zero_diagonal) {
    log.info("  the diagonal has zeros, the first in row {}", *facts.zero_diagonal + 1);
  }
}

void describe_outline(const Outline& outline, Log& log) {
  constexpr std::array fields{"real", "integer", "pattern", "complex"};
  const std::string_view field = fields.at(static_cast<std::size_t>(outline.field));
  if (outline.holds_vectors()) {
    log.info("{}: {} of {}, {}", outline.format, counted(outline.columns, "vector"),
             counted(outline.rows, "row"), field);
  } else {
    log.info("{}: matrix of {} by {}, {} {}, with {} stored", outline.format, outline.rows,
             outline.columns, field, name_of(outline.symmetry), counted(outline.entries, "entry"));
  }
  if (outline.block_size) log.info("  blocks of {0} by {0}", *outline.block_size);
  if (outline.rhs_count > 0) {
    log.info("  carries {}{}", counted(outline.rhs_count, "right-hand side"),
             outline.has_guess ? " and a first guess" : "");
  }
}

/// Reads all of the file, so that it also serves to check one.
void describe_matrix(const Communicator& comm, const Path& path, Log& log) {
  const auto file = open_matrix_file(comm, path, Role::unknown, log);
  const Outline& outline = file->outline();
  describe_outline(outline, log);
  if (const auto time = time_of_state(path)) log.info("  the state at time {}", *time);
  if (outline.rhs_count > 0) file->read(comm, Role::rhs);
  if (outline.has_guess) file->read(comm, Role::guess);
  StoredRows rows = file->read(comm);
  if (outline.holds_vectors() || outline.rows == 0) return;

  rows.make_compressed();
  const GlobalIndex nonzeros = comm.sum(std::ssize(rows.columns));
  log.info("  {}, {:.1f} per row", counted(nonzeros, "nonzero"),
           static_cast<double>(nonzeros) / static_cast<double>(outline.rows));
  if (outline.rows != outline.columns) {
    log.info("  not square, so it can be converted but not solved");
  } else if (outline.complex()) {
    describe_square(examine(comm, as_matrix<Complex>(comm, std::move(rows), outline.place)), true,
                    log);
  } else {
    describe_square(examine(comm, as_matrix<double>(comm, std::move(rows), outline.place)), false,
                    log);
  }
}

void describe_table(const Communicator& comm, const Path& path, Log& log) {
  const std::vector<Particle> particles = read_particle_table(comm, path, {}, log);
  double mass = 0;
  double kinetic_energy = 0;
  Vec3 moment{};
  std::array<GlobalIndex, particle_types> counts{};
  for (const Particle& particle : particles) {
    ++counts[particle.label.type];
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
    if (counts[type] == 0 || counts[Particle().label.type] == total) continue;
    log.info("  type {}: {}", type, counted(counts[type], "particle"));
  }
  log.info("  total mass {:.9g}, kinetic energy {:.9g}", mass, comm.sum(kinetic_energy));
  log.info("  centre of mass ({:.6g}, {:.6g}, {:.6g})", centre.x, centre.y, centre.z);
}

}  // namespace

void describe_file(const Communicator& comm, const Path& path, Log& log) {
  if (is_checkpoint(path)) {
    describe_checkpoint(comm, path, log);
    return;
  }
  const Contents contents = contents_of(comm, path);
  if (contents == Contents::matrix_or_vectors ||
      (contents == Contents::either && path.extension() == ".mtx")) {
    describe_matrix(comm, path, log);
  } else if (MappedFile(path).contents().starts_with("\x89HDF")) {
    describe_snapshot(path, log);
  } else {
    describe_table(comm, path, log);
  }
}

}  // namespace sparsec
