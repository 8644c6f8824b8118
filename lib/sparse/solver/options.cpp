#include "sparse/solver/options.hpp"

namespace sparsec {

std::string describe(const SolverChoice& choice) {
  if (choice.method == "direct") return "the direct solve";
  return fmt::format("{} with {}", choice.method,
                     choice.preconditioner == "none" ? "no preconditioner" : choice.preconditioner);
}

std::string_view describe(SolverStatus status) {
  using enum SolverStatus;
  switch (status) {
    case running:
      return "is running";
    case converged:
      return "converged";
    case out_of_reach:
      return "reached the level of rounding errors";
    case indefinite:
      return "found the matrix indefinite or singular";
    case not_finite:
      return "overflowed";
    case breakdown:
      return "broke down";
    case stagnated:
      return "stagnated";
    case diverged:
      return "diverged";
    case too_slow:
      return "stalled";
    case singular:
      return "found the matrix singular";
    case too_large:
      return "does not fit in memory";
  }
  return "failed";
}

}  // namespace sparsec
