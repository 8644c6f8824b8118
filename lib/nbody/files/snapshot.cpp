#include "nbody/files/snapshot.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "io/hdf5_reader.hpp"
#include "io/hdf5_writer.hpp"

namespace sparsec {
namespace {

template <class Record, class T>
std::vector<T> column_of(std::span<const Record> records, T Record::* member) {
  std::vector<T> column(records.size());
  std::ranges::transform(records, column.begin(), member);
  return column;
}

void add_header(Hdf5Contents& contents, std::uint64_t count, int type, double time,
                const ForceLaw& law) {
  const auto add_by_type = [&]<class T>(const std::string& name, T value) {
    std::array<T, particle_types> values{};
    values.at(type) = value;
    contents.add_array<T>("Header", name, values);
  };
  add_by_type("NumPart_ThisFile", static_cast<std::int64_t>(count));
  add_by_type("NumPart_Total", static_cast<std::uint32_t>(count));
  add_by_type("NumPart_Total_HighWord", static_cast<std::uint32_t>(count >> 32U));
  add_by_type("MassTable", 0.0);
  contents.add_value("Header", "Time", time);
  // Readers want these two. Any further cosmology would make them take the units as comoving.
  contents.add_value("Header", "Redshift", 0.0);
  contents.add_value("Header", "BoxSize", 0.0);
  contents.add_value("Header", "NumFilesPerSnapshot", std::int32_t{1});
  contents.add_value("Header", "Flag_DoublePrecision", std::int32_t{1});
  contents.add_value("Header", "G", law.gravitational_constant);
  contents.add_value("Header", "Softening", law.softening);
}

}  // namespace

void write_snapshot(const Communicator& comm, Queue& queue, const Path& path,
                    const Particles& particles, double time, const ForceLaw& law,
                    const SnapshotOptions& options) {
  Hdf5Contents contents;
  add_header(contents, comm.sum(particles.size()), options.type, time, law);
  const std::string group = fmt::format("PartType{}/", options.type);

  const auto positions = column_of(queue.fetch(particles.bodies), &Body::position);
  const auto masses = column_of(queue.fetch(particles.bodies), &Body::mass);
  contents.add_rows<double, Vec3>(group + "Coordinates", positions);
  contents.add_rows<double>(group + "Velocities", queue.fetch(particles.velocities));
  contents.add_rows<double, double>(group + "Masses", masses);
  contents.add_rows<std::uint64_t>(group + "ParticleIDs", queue.fetch(particles.ids));

  std::vector<Vec3> accelerations;
  std::vector<double> potentials;
  if (options.with_acceleration) {
    accelerations = column_of(queue.fetch(particles.fields), &Field::acceleration);
    contents.add_rows<double, Vec3>(group + "Acceleration", accelerations);
  }
  if (options.with_potential) {
    potentials = column_of(queue.fetch(particles.fields), &Field::potential);
    contents.add_rows<double, double>(group + "Potential", potentials);
  }
  write_hdf5(comm, path, contents);
}

double read_snapshot_time(const Path& path) {
  return Hdf5Reader(path).value<double>("Header", "Time");
}

}  // namespace sparsec
