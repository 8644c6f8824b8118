#pragma once

#include <optional>

#include "io/files.hpp"
#include "sparse/dense_rows.hpp"

namespace sparsec {

enum class VectorFormat { hdf5, matrix_market, petsc, numbers };

/// By the extension: .hdf5 or .h5, .mtx or .mm, .petsc, and bare numbers for any other. A further
/// .gz is passed over, except after HDF5's.
VectorFormat vector_format_of(const Path& path);

/// Writes vectors whose rows are split over the ranks, with gzip if the path ends in .gz. In HDF5
/// they are the data set `x`, shaped (rows, vectors), and `time` is an attribute of the root.
template <class T>
void write_vectors(const Communicator& comm, const Path& path, VectorFormat format,
                   const DenseRows<T>& vectors, std::optional<double> time = {});

/// The time that `write_vectors` gave a file. Nothing for any other file, or one that is
/// unreadable.
std::optional<double> time_of_state(const Path& path);

}  // namespace sparsec
