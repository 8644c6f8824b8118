#pragma once

#include "sparse/solver/strategy.hpp"

namespace sparsec {

/// A solve that has ended without success.
struct Failure {
  SolverStatus status;  ///< `running` if it met the iteration limit
  std::int64_t iterations;
  double score;
  double target;
  double lu_bytes;
};

/// The cause and what to try, for a user.
std::string explain(const Failure& failure, const Strategy& strategy, const MatrixFacts& facts);

}  // namespace sparsec
