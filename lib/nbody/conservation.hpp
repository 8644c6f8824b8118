#pragma once

#include <cstddef>
#include <vector>

#include "nbody/particles.hpp"

namespace sparsec {

using kernels::Integrals;

/// Measures energy, momentum and angular momentum. Measurements wait on the device until they are
/// collected, so that a step need not wait for its own.
class Conservation {
 public:
  Conservation(const Communicator& comm, Queue& queue);

  /// The particles must have their potentials, and there must be room.
  void measure(const Particles& particles);
  bool has_room() const { return waiting_ < history_.size(); }

  /// The waiting measurements, summed over the ranks.
  std::vector<Integrals> collect();

  /// Sets what errors are taken against.
  void set_initial(const Integrals& initial);

  /// Relative to the initial energy, or to its kinetic part if the total is zero.
  double energy_error(const Integrals& now) const {
    return energy_scale_ == 0 ? 0 : (now.energy() - initial_energy_) / energy_scale_;
  }

  void fields(Archive& archive) {
    archive.value("initial_energy", initial_energy_);
    archive.value("energy_scale", energy_scale_);
  }

 private:
  const Communicator* comm_;
  Queue* queue_;
  Buffer<Integrals> history_;
  std::size_t waiting_ = 0;
  double initial_energy_ = 0;
  double energy_scale_ = 0;
};

}  // namespace sparsec
