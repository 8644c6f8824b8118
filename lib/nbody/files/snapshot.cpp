#include "nbody/files/snapshot.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "io/hdf5_reader.hpp"
#include "io/hdf5_writer.hpp"
#include "nbody/files/gadget_attributes.hpp"
#include "nbody/files/id_order.hpp"
#include "nbody/files/particle_writers.hpp"

namespace sparsec {
namespace {

/// A data set, and the powers of the units that it has.
struct Quantity {
  const char* name;
  const char* description;  ///< as pynbody parses it
  int length = 0;
  int velocity = 0;
  int mass = 0;
};

constexpr Quantity stored_position{"Coordinates", "U_L [cm]", 1};
constexpr Quantity stored_velocity{"Velocities", "U_V [cm/s]", 0, 1};
constexpr Quantity stored_mass{"Masses", "U_M [g]", 0, 0, 1};
constexpr Quantity stored_id{"ParticleIDs", "a number"};
constexpr Quantity stored_acceleration{"Acceleration", "U_V^2 U_L^-1 [cm/s^2]", -1, 2};
constexpr Quantity stored_potential{"Potential", "U_V^2 [cm^2/s^2]", 0, 2};

using MembersByType = std::array<std::vector<LocalIndex>, particle_types>;

/// Collects a file's columns, and keeps them until it is written. All ranks make each call.
class SnapshotWriter {
 public:
  SnapshotWriter(const Communicator& comm, const ParticleFileFacts& facts,
                 const MembersByType& members, bool single_precision)
      : comm_(&comm),
        units_(facts.cosmological ? std::nullopt : facts.units),
        single_precision_(single_precision) {
    std::ranges::transform(members, counts_.begin(), std::ranges::ssize);
    comm.reduce_each(std::span<GlobalIndex>(counts_));
    add_gadget_attributes(contents_, facts, counts_, single_precision);
  }

  bool has(int type) const { return counts_[type] > 0; }

  /// T is an id, a double or a Vec3.
  template <class T>
  void add(int type, const Quantity& quantity, HostArray<T> column) {
    const std::string path = fmt::format("PartType{}/{}", type, quantity.name);
    if (units_) describe_units(path, quantity, *units_);
    if constexpr (std::is_integral_v<T>) {
      keep<T>(path, std::move(column));
    } else if (single_precision_ && suits_floats<T>(column)) {
      HostArray<decltype(narrowed(T()))> floats(column.size());
#pragma omp parallel for
      for (std::size_t k = 0; k < column.size(); ++k) floats[k] = narrowed(column[k]);
      keep<float>(path, std::move(floats));
    } else {
      keep<double>(path, std::move(column));
    }
  }

  void write(const Path& path) const { write_hdf5(*comm_, path, contents_); }

 private:
  static float narrowed(double value) { return static_cast<float>(value); }
  static std::array<float, 3> narrowed(Vec3 v) {
    return {narrowed(v.x), narrowed(v.y), narrowed(v.z)};
  }
  static double magnitude(double value) { return std::abs(value); }
  static double magnitude(Vec3 v) {
    return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
  }

  /// A galaxy's mass in grams, for one, does not.
  template <class T>
  bool suits_floats(std::span<const T> column) const {
    double greatest = 0;
#pragma omp parallel for reduction(max : greatest)
    for (const T& value : column) greatest = std::max(greatest, magnitude(value));
    greatest = comm_->max(greatest);
    return greatest == 0 || (greatest > 1e-30 && greatest <= std::numeric_limits<float>::max());
  }

  template <class Number, class T>
  void keep(const std::string& path, HostArray<T> column) {
    contents_.add_rows<Number, T>(path, contents_.keep(std::move(column)));
  }

  void describe_units(const std::string& path, const Quantity& quantity, const Units& units) {
    contents_.add_value(path, "VarDescription", std::string(quantity.description));
    contents_.add_value(path, "CGSConversionFactor",
                        std::pow(units.length, quantity.length) *
                            std::pow(units.velocity, quantity.velocity) *
                            std::pow(units.mass, quantity.mass));
    contents_.add_value(path, "aexp-scale-exponent", 0.0);
    contents_.add_value(path, "h-scale-exponent", 0.0);
  }

  const Communicator* comm_;
  std::optional<Units> units_;  ///< of the data sets, if no factors of a and h come with them
  bool single_precision_;
  TypeCounts counts_{};
  Hdf5Contents contents_;
};

}  // namespace

void write_snapshot(const Communicator& comm, Queue& queue, const Path& path,
                    const Particles& particles, double time, const TypedLaw& law,
                    const SnapshotOptions& options) {
  const auto labels = queue.fetch(particles.labels);
  MembersByType members;
  for (LocalIndex i = 0; i < labels.size(); ++i) {
    if (options.types[labels[i].type]) members[labels[i].type].push_back(i);
  }
  const ParticleFileFacts facts{.time = time,
                                .units = options.units,
                                .gravitational_constant = law.gravitational_constant,
                                .softenings = law.softenings};
  SnapshotWriter file(comm, facts, members, options.single_precision);
  for (int type = 0; type < particle_types; ++type) {
    if (!file.has(type)) continue;
    const IdOrder order(comm, queue.fetch(particles.ids), std::move(members[type]));
    file.add(type, stored_position, order.column(queue.fetch(particles.bodies), &Body::position));
    file.add(type, stored_velocity, order.column(queue.fetch(particles.velocities)));
    file.add(type, stored_mass, order.column(queue.fetch(particles.bodies), &Body::mass));
    file.add(type, stored_id, order.column(queue.fetch(particles.ids)));
    if (options.with_acceleration) {
      file.add(type, stored_acceleration,
               order.column(queue.fetch(particles.fields), &Field::acceleration));
    }
    if (options.with_potential) {
      file.add(type, stored_potential,
               order.column(queue.fetch(particles.fields), &Field::potential));
    }
  }
  file.write(path);
}

void write_gadget_hdf5(const Communicator& comm, const Path& path, const SavedParticles& saved,
                       Log& /*log*/) {
  MembersByType members;
  HostArray<std::uint64_t> ids(saved.particles.size());
  for (LocalIndex i = 0; i < ids.size(); ++i) {
    members[saved.particles[i].label.type].push_back(i);
    ids[i] = saved.particles[i].id;
  }
  SnapshotWriter file(comm, saved.facts, members, false);
  for (int type = 0; type < particle_types; ++type) {
    if (!file.has(type)) continue;
    const IdOrder order(comm, ids, std::move(members[type]));
    file.add(type, stored_position, order.column(saved.particles, &Particle::position));
    file.add(type, stored_velocity, order.column(saved.particles, &Particle::velocity));
    file.add(type, stored_mass, order.column(saved.particles, &Particle::mass));
    file.add(type, stored_id, order.column(saved.particles, &Particle::id));
  }
  file.write(path);
}

double read_snapshot_time(const Path& path) {
  return Hdf5Reader(path).value<double>("Header", "Time");
}

}  // namespace sparsec
