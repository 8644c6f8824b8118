#pragma once

#include <span>

#include "io/files.hpp"

namespace sparsec {

enum class VectorFormat { hdf5, matrix_market, numbers };

/// By the extension: .hdf5 or .h5, .mtx or .mm, and one number per line for any other.
VectorFormat vector_format_of(const Path& path);

/// Writes a vector that is split over the ranks. In HDF5 it is the data set `x`, with one column.
template <class T>
void write_vector(const Communicator& comm, const Path& path, VectorFormat format,
                  std::span<const T> values);

}  // namespace sparsec
