// Matrix Market files. Each rank parses its share of the lines, then sends the entries to the ranks
// that own their rows.
#pragma once

#include <vector>

#include "core/log.hpp"
#include "io/files.hpp"
#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// A square matrix. Of a symmetric one, both triangles are filled in.
template <class T>
MatrixRows<T> read_matrix(const Communicator& comm, const Path& path, Log& log);

/// This rank's part of a vector with `rows` elements, from Matrix Market or from bare numbers.
template <class T>
std::vector<T> read_vector(const Communicator& comm, const Path& path, GlobalIndex rows, Log& log);

}  // namespace sparsec
