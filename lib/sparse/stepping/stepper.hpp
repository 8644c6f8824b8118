#pragma once

#include <optional>
#include <string>

#include "sparse/solver/solver.hpp"
#include "sparse/stepping/dynamics.hpp"

namespace sparsec {

/// Integrates M u' + A u = b by the theta method: (M + theta dt A) v = b - A u, and u += dt v.
///
/// Solving for the rate v makes the tolerance relative to a step's change, so short steps are as
/// accurate as long ones. All ranks call each method together.
template <class T>
class Stepper {
 public:
  struct Report {
    std::int64_t iterations = 0;
    Residuals residuals{0, 0, 0};
    double norm = 0;                     ///< of all the states together
    std::optional<std::string> failure;  ///< why the solve did not converge
  };

  /// `system` holds M + theta dt A, b and the first state, in the order in which the ranks work on
  /// them. Restore the fields next if there are any, then call `start`.
  Stepper(const Communicator& comm, Queue& queue, Log& log, LinearSystem<T> system,
          Dynamics<T> dynamics, const MatrixFacts& facts, RowOrder order,
          const SolverOptions& solver_options, StepOptions options);

  void start() { solver_.start(); }

  /// A step that fails leaves the state as it was.
  Report step();

  /// Sets `state` to that after a shorter step, which is taken on a copy.
  Report partial_step(double length, DenseRows<T>& state);

  /// In the input's order, like that of a partial step.
  DenseRows<T> state() const { return in_input_order(u_); }
  double norm() const { return norm_of(u_); }

  const Solver<T>& solver() const { return solver_; }
  std::int64_t setups() const { return solver_.setups() + partial_setups_; }

  void fields(Archive& archive);

 private:
  Report advance(Solver<T>& solver, double length, Vectors<T>& u, Vectors<T>& carry,
                 Vectors<T>& rate);
  double norm_of(const Vectors<T>& u) const;
  DenseRows<T> in_input_order(const Vectors<T>& u) const;

  const Communicator* comm_;
  Queue* queue_;
  StepOptions options_;
  Dynamics<T> dynamics_;  ///< for the matrices of partial steps
  Matrix<T> stiffness_;
  Vectors<T> b_;
  Vectors<T> u_;
  Vectors<T> carry_{u_.shape()};  ///< what rounding has dropped from u
  Vectors<T> rate_{u_.shape()};   ///< of the last step, and so the guess for the next
  Vectors<T> imbalance_{u_.shape()};
  Solver<T> solver_;
  std::int64_t most_iterations_ = 0;  ///< that a step has taken
  std::int64_t partial_setups_ = 0;
};

}  // namespace sparsec
