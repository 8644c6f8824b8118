#include "nbody/files/snapshot.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "io/hdf5_reader.hpp"
#include "io/hdf5_writer.hpp"
#include "nbody/files/id_order.hpp"

namespace sparsec {
namespace {

using Counts = std::array<std::int64_t, particle_types>;

/// This rank's rows of one PartType group.
struct Columns {
  HostArray<Vec3> positions;
  HostArray<Vec3> velocities;
  HostArray<double> masses;
  HostArray<std::uint64_t> ids;
  HostArray<Vec3> accelerations;
  HostArray<double> potentials;
};

void add_header(Hdf5Contents& contents, const Counts& counts, double time, const TypedLaw& law) {
  std::array<std::uint32_t, particle_types> low_words{};
  std::array<std::uint32_t, particle_types> high_words{};
  double greatest_softening = 0;
  for (int type = 0; type < particle_types; ++type) {
    low_words[type] = static_cast<std::uint32_t>(counts[type]);
    high_words[type] = static_cast<std::uint32_t>(counts[type] >> 32U);
    if (counts[type] > 0) greatest_softening = std::max(greatest_softening, law.softenings[type]);
  }
  contents.add_array<std::int64_t>("Header", "NumPart_ThisFile", counts);
  contents.add_array<std::uint32_t>("Header", "NumPart_Total", low_words);
  contents.add_array<std::uint32_t>("Header", "NumPart_Total_HighWord", high_words);
  contents.add_array<double>("Header", "MassTable", std::array<double, particle_types>{});
  contents.add_value("Header", "Time", time);
  // Readers want these two. Any further cosmology would make them take the units as comoving.
  contents.add_value("Header", "Redshift", 0.0);
  contents.add_value("Header", "BoxSize", 0.0);
  contents.add_value("Header", "NumFilesPerSnapshot", std::int32_t{1});
  contents.add_value("Header", "Flag_DoublePrecision", std::int32_t{1});
  contents.add_value("Header", "G", law.gravitational_constant);
  contents.add_value("Header", "Softening", greatest_softening);
  contents.add_array<double>("Header", "SofteningByType", law.softenings);
}

Columns sorted_columns(Queue& queue, const Particles& particles, const IdOrder& order,
                       const SnapshotOptions& options) {
  Columns columns{order.column(queue.fetch(particles.bodies), &Body::position),
                  order.column(queue.fetch(particles.velocities)),
                  order.column(queue.fetch(particles.bodies), &Body::mass),
                  order.column(queue.fetch(particles.ids))};
  if (options.with_acceleration) {
    columns.accelerations = order.column(queue.fetch(particles.fields), &Field::acceleration);
  }
  if (options.with_potential) {
    columns.potentials = order.column(queue.fetch(particles.fields), &Field::potential);
  }
  return columns;
}

void add_group(Hdf5Contents& contents, int type, const Columns& columns,
               const SnapshotOptions& options) {
  const std::string group = fmt::format("PartType{}/", type);
  contents.add_rows<double, Vec3>(group + "Coordinates", columns.positions);
  contents.add_rows<double, Vec3>(group + "Velocities", columns.velocities);
  contents.add_rows<double, double>(group + "Masses", columns.masses);
  contents.add_rows<std::uint64_t, std::uint64_t>(group + "ParticleIDs", columns.ids);
  if (options.with_acceleration) {
    contents.add_rows<double, Vec3>(group + "Acceleration", columns.accelerations);
  }
  if (options.with_potential) {
    contents.add_rows<double, double>(group + "Potential", columns.potentials);
  }
}

}  // namespace

void write_snapshot(const Communicator& comm, Queue& queue, const Path& path,
                    const Particles& particles, double time, const TypedLaw& law,
                    const SnapshotOptions& options) {
  const auto labels = queue.fetch(particles.labels);
  std::array<std::vector<LocalIndex>, particle_types> members;
  for (LocalIndex i = 0; i < labels.size(); ++i) members[labels[i].type].push_back(i);
  Counts counts{};
  std::ranges::transform(members, counts.begin(), std::ranges::ssize);
  comm.reduce_each(std::span<std::int64_t>(counts));

  Hdf5Contents contents;
  add_header(contents, counts, time, law);
  std::array<Columns, particle_types> columns;
  for (int type = 0; type < particle_types; ++type) {
    if (counts[type] == 0) continue;
    const IdOrder order(comm, queue.fetch(particles.ids), std::move(members[type]));
    columns[type] = sorted_columns(queue, particles, order, options);
    add_group(contents, type, columns[type], options);
  }
  write_hdf5(comm, path, contents);
}

double read_snapshot_time(const Path& path) {
  return Hdf5Reader(path).value<double>("Header", "Time");
}

}  // namespace sparsec
