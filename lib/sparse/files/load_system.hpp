#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "core/log.hpp"
#include "io/files.hpp"
#include "sparse/linear_system.hpp"
#include "sparse/models/model.hpp"

namespace sparsec {

struct Outline;

enum class BuiltRhs {
  stored_or_ones,  ///< the right-hand sides that the matrix file carries, if any
  stored_or_zeros,
  zeros,
  ones,
  row_sums,
};

struct SystemSource {
  std::variant<Path, Model> matrix;
  std::variant<BuiltRhs, Path> rhs = BuiltRhs::stored_or_ones;
  /// Without it, the guess that the matrix file carries for its own right-hand sides, or zeros.
  std::optional<Path> initial;
  bool starts_as_sine = false;  ///< in place of `initial`, for a model
  /// It is M u' + A u = rhs. A may then be singular, and one right-hand side serve several states.
  bool evolves = false;
  std::optional<Path> mass;
  /// May refuse a matrix file by its size, before the entries are read.
  std::function<void(const Outline&)> admit;
};

template <class T>
struct LoadedSystem {
  LinearSystem<T> system;  ///< with its rows split evenly
  bool rhs_is_stored = false;
  std::optional<int> block_size;  ///< if the file or the model states one
  std::optional<MatrixRows<T>> mass;
};

/// Whether a matrix, the right-hand side or the guess is complex. It reads headers only.
bool holds_complex_values(const Communicator& comm, const SystemSource& source);

/// T must be Complex if the source holds complex values.
template <class T>
LoadedSystem<T> load_system(const Communicator& comm, const SystemSource& source, Log& log);

}  // namespace sparsec
