#pragma once

#include "core/sizes.hpp"
#include "kernels/context.hpp"
#include "kernels/gravity/body.hpp"

namespace sparsec::kernels {

/// A particle at which the forces are checked.
struct Probe {
  Vec3 position;
  GlobalIndex index;
};

/// The accelerations at a few particles by a plain sum in double precision, as a yardstick for the
/// fast kernels. The bodies are cut into `strips` strips, and each gives its own partial sum.
struct ProbeForces {
  static constexpr const char* name = "probe forces";
  static constexpr std::size_t strips = 128;
  ForceLaw law;
  GlobalIndex first_index;  ///< of bodies[0]

  struct Views {
    In<Probe> probes;
    In<Body> bodies;
    Out<Vec3> accelerations;  ///< [strip][probe]
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;

  template <class Law, class Context>
  void run_with(const Context& backend, Views v) const;
};

}  // namespace sparsec::kernels
