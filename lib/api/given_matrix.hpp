#pragma once

#include <cstdint>
#include <span>

#include "runtime/host_program.hpp"
#include "sparse/matrix_rows.hpp"

namespace sparsec {

/// A caller's array on the host. Its elements are laid out like those of T.
template <class T, class Given>
HostArray<T> host_array_of(std::span<const Given> given) {
  static_assert(sizeof(T) == sizeof(Given));
  HostArray<T> copy(given.size());
  copy_across_memories(std::as_bytes(given), copy.data());
  return copy;
}

/// Where the entries of a caller's rows stand, in the caller's order. Bad input makes all ranks
/// throw.
class GivenPattern {
 public:
  template <class Index>
  GivenPattern(const Communicator& comm, std::span<const Index> row_starts,
               std::span<const Index> columns);

  std::size_t rows() const { return partition_.count(comm_->rank()); }
  std::size_t entries() const { return columns_.size(); }

  /// The matrix with one of these for each entry.
  template <class T>
  MatrixRows<T> with_values(HostArray<T> values) const;

 private:
  void check() const;

  const Communicator* comm_;
  HostArray<GlobalIndex> row_starts_;
  HostArray<GlobalIndex> columns_;
  Partition partition_;
};

}  // namespace sparsec
