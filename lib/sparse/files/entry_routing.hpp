#pragma once

#include "sparse/files/entry_blocks.hpp"

namespace sparsec {

struct RowRange {
  GlobalIndex begin;
  GlobalIndex end;

  bool has(GlobalIndex row) const { return begin <= row && row < end; }
  bool covers(RowRange other) const { return begin <= other.begin && other.end <= end; }
  bool meets(RowRange other) const { return begin < other.end && other.begin < end; }
};

/// The rows that a block adds to. In a sorted file they are few, so most ranks and threads can
/// pass over it.
RowRange reach_of(const EntryBlock& block, const EntryShape& shape);

/// The entries that add to this rank's rows, or whose mirror images do, in the order of their
/// senders.
std::vector<EntryBlock> send_to_owners(const Communicator& comm, const EntryShape& shape,
                                       const Partition& rows, std::vector<EntryBlock> blocks);

}  // namespace sparsec
