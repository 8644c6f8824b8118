#pragma once

#include <memory>
#include <optional>
#include <string>

#include "comm/communicator.hpp"
#include "kernels/sparse/bcsr.hpp"
#include "sparse/formats/csr.hpp"

namespace sparsec {

struct FormatOptions {
  std::string name = "auto";  ///< or csr, bcsr, sell, dia
  kernels::BlockShape block;  ///< for bcsr; "auto" tries it if it is larger than one entry
  /// The part of a GPU's cache that keeps x while a matrix streams through. By default, what suits
  /// an H100; the CPU then gets no panels.
  std::optional<std::size_t> cache_bytes;
};

template <class T>
struct NamedFormat {
  std::string name;
  std::unique_ptr<Format<T>> format;
};

/// Converts a square matrix on each rank, all to the same format. "auto" takes the one whose
/// product reads the fewest bytes.
template <class T>
NamedFormat<T> convert(const Communicator& comm, Queue& queue, CsrArrays<T> csr,
                       const FormatOptions& options);

}  // namespace sparsec
