// Files of matrices and vectors, whatever their format. All calls are collective.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/log.hpp"
#include "io/input.hpp"
#include "sparse/files/entry_blocks.hpp"

namespace sparsec {

/// What a file is wanted for, and so which part of it is.
enum class Role { matrix, rhs, guess, unknown };

enum class ValueKind { real, integer, pattern, complex };

/// What is known of a file before its entries are read.
struct Outline {
  std::string format;
  std::string place;  ///< where the size is stated, for errors
  GlobalIndex rows = 0;
  GlobalIndex columns = 1;
  GlobalIndex entries = 0;  ///< as stored
  ValueKind field = ValueKind::real;
  Symmetry symmetry = Symmetry::general;
  bool dense = false;
  std::optional<int> block_size;

  /// What comes with the matrix.
  GlobalIndex rhs_count = 0;
  bool has_guess = false;
  bool complex_vectors = false;

  bool complex() const { return field == ValueKind::complex; }
  bool holds_vectors() const {
    return rows > 0 && columns > 0 && rows != columns && (dense || columns == 1);
  }
  EntryShape shape() const { return {place, rows, columns, complex(), symmetry}; }
};

class MatrixFile {
 public:
  MatrixFile() = default;
  MatrixFile(const MatrixFile&) = delete;
  MatrixFile& operator=(const MatrixFile&) = delete;
  virtual ~MatrixFile() = default;

  virtual const Outline& outline() const = 0;

  /// The matrix, or the vectors that the outline says come with it, with the rows split evenly.
  /// All values are finite.
  StoredRows read(const Communicator& comm, Role part = Role::matrix);

 private:
  virtual StoredRows read_part(const Communicator& comm, Role part) = 0;
};

/// The format is told by the content. A file in none that is known is refused, with what to do.
std::unique_ptr<MatrixFile> open_matrix_file(const Communicator& comm, const Path& path, Role role,
                                             Log& log);

}  // namespace sparsec
