#pragma once

#include "core/log.hpp"
#include "io/conversion.hpp"

namespace sparsec {

/// Whether the conversion asks for a format that matrices or vectors are written in.
bool names_matrix_format(const FileConversion& conversion);

/// Writes a matrix or vectors in another format. Vectors that come with a matrix, and that the
/// format cannot hold, go to Matrix Market files beside it.
void convert_matrix(const Communicator& comm, const FileConversion& conversion, Log& log);

}  // namespace sparsec
