#pragma once

#include <mpi.h>

#include <memory>
#include <span>
#include <string>

#include "sparsec/context.hpp"

namespace sparsec {

/// These mean what the config's keys of the same names do.
struct GravitySolverOptions {
  std::string method = "auto";  ///< direct or tree
  double gravitational_constant = 1;
  double softening = 0;
  std::string kernel = "plummer";  ///< spline, or additive for direct summation
  /// For the tree, from 1e-6 to 1e-2: 99% of the accelerations have a relative error below this.
  double accuracy = 1e-3;
  std::string precision = "auto";  ///< of the pair arithmetic: single or double
  Context context;
};

/// Relative errors of the accelerations, against a direct sum for up to 4,096 of the particles.
struct ForceReport {
  double median = 0;
  double p99 = 0;
  double worst = 0;
  std::string method;  ///< with "auto" resolved, like the next
  std::string device;
};

/// The gravity of particles on each other. They may be split over the ranks in any way.
class SPARSEC_API GravitySolver {
 public:
  explicit GravitySolver(MPI_Comm comm, const GravitySolverOptions& options = {});
  GravitySolver(GravitySolver&& other) noexcept;
  GravitySolver& operator=(GravitySolver&& other) noexcept;
  ~GravitySolver();

  /// Positions and accelerations hold x, y and z of each of this rank's particles in turn.
  /// Potentials are per unit of mass, and may be left out.
  ///
  /// The tree tunes itself in the first call, and then judges its errors by the accelerations of
  /// the call before. So keep one solver for one system, and its particles in one order.
  void accelerate(std::span<const double> positions, std::span<const double> masses,
                  std::span<double> accelerations, std::span<double> potentials = {});

  /// Of the last call's accelerations.
  [[nodiscard]] ForceReport measure_error();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sparsec
