// What a solve is asked for, and how it can end.
#pragma once

#include <cstdint>
#include <string>

#include "sparse/amg/options.hpp"
#include "sparse/formats/choice.hpp"

namespace sparsec {

/// Below this many nonzeros, a whole solve on the CPU takes about as long as starting a GPU.
constexpr GlobalIndex tiny_nonzeros = 500000;

/// Of GMRES.
constexpr int longest_restart = 4096;

/// Of the root's memory, what an LU factorisation may take.
constexpr double direct_memory_share = 0.7;

constexpr double usual_rtol(bool in_single_precision) { return in_single_precision ? 1e-5 : 1e-8; }

/// Beyond so many iterations with the preconditioner of a nearby matrix, which needed at most
/// `iterations`, a new one is the cheaper.
constexpr std::int64_t patience_with_old_preconditioner(std::int64_t iterations) {
  return 200 + 4 * iterations;
}

struct Tolerance {
  double relative = 1e-8;
  double absolute = 0;
  /// Whether the scaled residual must meet it too. Without that, boundary rows that are set by a
  /// huge penalty dominate |b|, and one iteration seems to solve the system.
  bool both_norms = true;
};

/// By their names in a config.
struct SolverChoice {
  std::string method = "auto";
  std::string preconditioner = "auto";

  bool operator==(const SolverChoice& other) const = default;
};

struct SolverOptions {
  SolverChoice choice;
  Tolerance tolerance;
  std::int64_t max_iterations = 10000;
  std::int64_t restart = 30;
  int sweeps = 0;
  bool may_scale = true;
  FormatOptions format;        ///< its block's rows also size point-block Jacobi
  double direct_memory = 8e9;  ///< the bytes that an LU factorisation may take
  AmgOptions amg;
};

/// Checkpoints hold these numbers.
enum class SolverStatus : std::int64_t {
  running = 0,
  converged = 1,
  out_of_reach = 2,  ///< rounding keeps the true residual above the tolerance
  indefinite = 3,
  not_finite = 4,
  breakdown = 5,
  stagnated = 6,
  diverged = 7,
  too_slow = 8,  ///< only "auto" gives up for this
  singular = 9,
  too_large = 10,
};

/// Such as "cg with jacobi".
std::string describe(const SolverChoice& choice);

/// A few words that follow a choice's name, such as "broke down".
std::string_view describe(SolverStatus status);

}  // namespace sparsec
