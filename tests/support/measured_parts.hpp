// Systems of several parts for the tests of Structure. Every rank makes the whole of each.
#pragma once

#include <functional>
#include <map>

#include "nbody/models/plummer.hpp"
#include "nbody/structure/structure.hpp"
#include "tests/support/systems.hpp"

namespace sparsec::test {

/// The columns of one measurement, by name.
struct Measured {
  std::map<std::string, double> columns;

  double operator[](const std::string& name) const { return columns.at(name); }
  Vec3 centre(const std::string& part) const {
    return {columns.at(part + "_centre_x"), columns.at(part + "_centre_y"),
            columns.at(part + "_centre_z")};
  }
};

struct SystemOfParts {
  std::vector<Particle> all;
  std::vector<Part> parts;
  std::vector<double> fractions{0.1, 0.5, 0.9};
  TypedLaw law;
  std::vector<ExternalField> external_fields;
  std::vector<std::string> field_groups;
  /// Stands in for the mutual gravity.
  std::function<Vec3(Vec3)> acceleration = [](Vec3 position) { return -1 * position; };

  /// Ids fall from part to part, and have gaps.
  void add(const std::string& name, std::vector<Particle> particles,
           const std::string& group = "") {
    const std::uint64_t first = (100 - parts.size()) << 40U;
    for (std::size_t i = 0; i < particles.size(); ++i) particles[i].id = first + 3 * i;
    parts.push_back({.name = name,
                     .first_id = first,
                     .last_id = particles.back().id,
                     .count = std::ssize(particles),
                     .group = group});
    all.insert(all.end(), particles.begin(), particles.end());
  }

  Measured measure(Queue& queue, const Communicator& comm = world()) const {
    const std::vector<Particle> own = comm.size() == world().size() ? scattered(all) : all;
    Particles particles(queue, own);
    const auto fields = queue.on_host(write(particles.fields));
    for (std::size_t i = 0; i < own.size(); ++i) fields[i] = {acceleration(own[i].position), 0};

    Structure structure(comm, queue, parts, fractions, law, external_fields, field_groups);
    const std::vector<std::string> names = structure.columns();
    const std::vector<double> values = structure.measure(particles);
    EXPECT_EQ(names.size(), values.size());
    Measured measured;
    for (std::size_t k = 0; k < names.size(); ++k) measured.columns[names[k]] = values.at(k);
    return measured;
  }
};

/// In equilibrium with G = 1.
inline std::vector<Particle> whole_plummer(GlobalIndex count, double mass = 1, double radius = 1) {
  const Communicator alone(MPI_COMM_SELF);
  return make_plummer(alone, {.count = count, .mass = mass, .scale_radius = radius});
}

inline std::vector<Particle> moved_by(std::vector<Particle> particles, Vec3 offset,
                                      Vec3 velocity = {}) {
  for (Particle& particle : particles) {
    particle.position += offset;
    particle.velocity += velocity;
  }
  return particles;
}

}  // namespace sparsec::test
