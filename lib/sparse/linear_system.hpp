#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "core/log.hpp"
#include "io/files.hpp"
#include "sparse/matrix_facts.hpp"
#include "sparse/matrix_rows.hpp"
#include "sparse/models/poisson.hpp"

namespace sparsec {

enum class BuiltRhs { ones, row_sums };

struct SystemSource {
  std::variant<Path, Grid> matrix;  ///< a file, or the Poisson model
  std::variant<BuiltRhs, Path> rhs = BuiltRhs::ones;
  std::optional<Path> initial;
};

/// This rank's part of A x = b, on the host.
template <class T>
struct LinearSystem {
  MatrixRows<T> matrix;
  MatrixFacts facts;
  std::vector<T> rhs;
  std::vector<T> initial;
};

template <class T>
LinearSystem<T> load_system(const Communicator& comm, const SystemSource& source, Log& log);

}  // namespace sparsec
