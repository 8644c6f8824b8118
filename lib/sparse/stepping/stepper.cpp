#include "sparse/stepping/stepper.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/vector/stepping.hpp"

namespace sparsec {
namespace {

/// Each step poses its own right-hand sides.
template <class T>
LinearSystem<T> without_vectors(LinearSystem<T> system) {
  std::ranges::fill(system.rhs.values, T{});
  std::ranges::fill(system.initial.values, T{});
  return system;
}

}  // namespace

template <class T>
Stepper<T>::Stepper(const Communicator& comm, Queue& queue, Log& log, LinearSystem<T> system,
                    Dynamics<T> dynamics, const MatrixFacts& facts, RowOrder order,
                    const SolverOptions& solver_options, StepOptions options)
    : comm_(&comm),
      queue_(&queue),
      options_(options),
      dynamics_(std::move(dynamics)),
      stiffness_(comm, queue, dynamics_.stiffness, solver_options.format),
      b_(vectors_of(queue, system.rhs)),
      u_(vectors_of(queue, system.initial)),
      solver_(comm, queue, log, without_vectors(std::move(system)), facts, std::move(order),
              solver_options) {
  clear(queue, carry_);
  clear(queue, rate_);
}

template <class T>
auto Stepper<T>::advance(Solver<T>& solver, double length, Vectors<T>& u, Vectors<T>& carry,
                         Vectors<T>& rate) -> Report {
  stiffness_.multiply(u, imbalance_);
  axpby(*queue_, 1, b_, -1, imbalance_, imbalance_);
  if (!solver.solve(imbalance_, rate))
    return {solver.iteration(), solver.referee().worst(), 0, solver.failure()};
  queue_->submit(kernels::Accumulate<T>{length}, read(rate), read_write(u), read_write(carry));
  const double size = norm_of(u);
  if (!std::isfinite(size)) throw run_error("the state has overflowed");
  return {solver.iteration(), solver.referee().worst(), size, std::nullopt};
}

template <class T>
auto Stepper<T>::step() -> Report {
  Report report = advance(solver_, options_.dt, u_, carry_, rate_);
  if (!report.failure) most_iterations_ = std::max(most_iterations_, report.iterations);
  return report;
}

template <class T>
auto Stepper<T>::partial_step(double length, DenseRows<T>& state) -> Report {
  const auto copy_of = [&](const Vectors<T>& original) {
    Vectors<T> result(original.shape());
    copy(*queue_, original, result);
    return result;
  };
  Vectors<T> u = copy_of(u_);
  Vectors<T> carry = copy_of(carry_);
  Vectors<T> rate = copy_of(rate_);
  const auto matrix = [&] { return dynamics_.combined(*comm_, options_.theta * length); };

  // The shorter the step, the worse the full step's preconditioner suits it.
  const std::int64_t patience = patience_with_old_preconditioner(most_iterations_);
  Log silent;
  Report report =
      advance(*solver_.for_nearby_matrix(matrix(), silent, patience), length, u, carry, rate);
  if (report.failure) {
    const auto own = solver_.for_matrix(matrix(), silent);
    report = advance(*own, length, u, carry, rate);
    partial_setups_ += own->setups();
  }
  state = in_input_order(u);
  return report;
}

template <class T>
double Stepper<T>::norm_of(const Vectors<T>& u) const {
  double total = 0;
  for (const double size : norms(*comm_, *queue_, u)) total = std::hypot(total, size);
  return total;
}

template <class T>
DenseRows<T> Stepper<T>::in_input_order(const Vectors<T>& u) const {
  return solver_.order().to_input(rows_of(*queue_, u));
}

template <class T>
void Stepper<T>::fields(Archive& archive) {
  const VectorArchive<T> saved{archive, *queue_, solver_.order()};
  saved.vectors("x", u_);
  saved.vectors("carry", carry_);
  saved.vectors("rate", rate_);
  archive.value("most_iterations", most_iterations_);
  solver_.choice_fields(archive, fmt::format("dt {}", options_.dt));
}

#define SPARSEC_INSTANTIATE(T) template class Stepper<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
