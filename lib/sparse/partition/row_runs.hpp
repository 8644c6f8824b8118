// Splitting rows into one run per rank, by the work that they take.
#pragma once

#include "sparse/partition/pattern.hpp"

namespace sparsec {

/// The work of the rows before this one, in entries. A row's vector work counts as two more.
inline GlobalIndex work_before(const PatternRows& rows, std::size_t row) {
  return static_cast<GlobalIndex>(rows.starts[row] + 2 * row);
}

/// Runs of about equal work that begin at multiples of block_size, or nothing if the present ones
/// are such already. All ranks get the same.
std::optional<Partition> better_runs(const Communicator& comm, const PatternRows& rows,
                                     int block_size);

}  // namespace sparsec
