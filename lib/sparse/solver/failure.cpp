#include "sparse/solver/failure.hpp"

#include "core/text.hpp"

namespace sparsec {
namespace {

using enum SolverStatus;

std::string cause_of(const Failure& failure, const SolverChoice& choice) {
  const std::string name = describe(choice);
  switch (failure.status) {
    case running:
      return fmt::format("reached the limit of {} (solver.max_iterations)",
                         counted(failure.iterations, "iteration"));
    case indefinite:
      return fmt::format(
          "{} broke down in iteration {}: p^H A p was zero or changed its sign, so the matrix is "
          "indefinite or singular",
          name, failure.iterations);
    case breakdown:
      return fmt::format("{} broke down in iteration {}, and restarts did not cure it", name,
                         failure.iterations);
    case too_large:
      return fmt::format("{} would need {}, which is more memory than there is", name,
                         format_bytes(failure.lu_bytes));
    default:
      return fmt::format("{} {} at iteration {}, with a residual of {:.1e}", name,
                         describe(failure.status), failure.iterations, failure.score);
  }
}

std::string advice_on(const Failure& failure, const Strategy& strategy, const MatrixFacts& facts) {
  const auto& [method, preconditioner] = strategy.current();
  if ((method == "cg" || method == "minres") && !facts.symmetric()) {
    return fmt::format(". The matrix is not symmetric, which {} needs", method);
  }
  if (strategy.is_free())
    return failure.status == running ? ""
                                     : ". The matrix may be singular, with b outside its range";
  constexpr std::string_view advice = R"(Try "auto" for solver.method and solver.preconditioner)";
  if (!facts.zero_diagonal || preconditioner == "none") return fmt::format(". {}", advice);
  return fmt::format(". The diagonal is zero in row {}, which {} takes badly. {}",
                     *facts.zero_diagonal + 1, preconditioner, advice);
}

}  // namespace

std::string explain(const Failure& failure, const Strategy& strategy, const MatrixFacts& facts) {
  const bool is_direct = strategy.current().method == "direct" && failure.status != too_large &&
                         failure.status != running;
  if (failure.status == out_of_reach ||
      (strategy.has_seen(out_of_reach) && !strategy.has_seen(singular))) {
    return fmt::format(
        "the tolerance {:.3g} is out of reach: rounding errors keep the residual at {:.2e}; raise "
        "solver.rtol",
        failure.target, failure.score);
  }
  if (failure.status == singular || is_direct || strategy.lu_has_failed()) {
    return fmt::format(
        "the matrix is singular to working precision, and the residual stays at {:.1e}; b may lie "
        "outside its range",
        failure.score);
  }
  return cause_of(failure, strategy.current()) + advice_on(failure, strategy, facts);
}

}  // namespace sparsec
