// From what a file held to the scalar type of a solve. The arrays are moved where the type is the
// same. `place` names the file in errors, which all ranks throw.
#pragma once

#include <string_view>

#include "sparse/dense_rows.hpp"
#include "sparse/files/stored_rows.hpp"
#include "sparse/matrix_rows.hpp"

namespace sparsec {

template <class T>
MatrixRows<T> as_matrix(const Communicator& comm, StoredRows stored, std::string_view place);

/// A vector that lies flat, as a row, becomes a column.
StoredRows stood_upright(const Communicator& comm, StoredRows row, std::string_view place);

template <class T>
DenseRows<T> as_vectors(const Communicator& comm, StoredRows stored, std::string_view place);

}  // namespace sparsec
