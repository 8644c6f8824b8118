#pragma once

#include <optional>
#include <string_view>

#include "io/files.hpp"
#include "sparse/dense_rows.hpp"

namespace sparsec {

struct VectorFormat {
  std::string_view name;  ///< in the table of writers.hpp

  static const VectorFormat hdf5;
};

inline constexpr VectorFormat VectorFormat::hdf5{"hdf5"};

/// By the extension, and bare numbers if that names no format for vectors. A further .gz is passed
/// over, except after HDF5's.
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
