// Formats that store whole arrays. Each rank reads its slab of each, straight into place.
#pragma once

#include <functional>
#include <string>

#include "sparse/files/entry_blocks.hpp"

namespace sparsec {

struct IndexArray {
  std::function<void(GlobalIndex first, std::span<GlobalIndex> into)> read;
  std::function<std::string(GlobalIndex position)> place;  ///< for errors
  GlobalIndex base = 0;
};

using ValueArray = std::function<void(GlobalIndex first, Values& into)>;

/// To be called before the starts are read, and after the file is known to be long enough.
void require_room_for_compressed(const Communicator& comm, const EntryShape& shape,
                                 GlobalIndex starts, GlobalIndex entries);

/// Where this rank's rows start and end among the entries, from the `rows` + 1 starts in a file.
HostArray<std::size_t> read_starts(const Communicator& comm, GlobalIndex rows, GlobalIndex entries,
                                   const IndexArray& starts);

/// The shape's symmetry is not applied.
StoredRows read_compressed_rows(const Communicator& comm, const EntryShape& shape,
                                HostArray<std::size_t> starts, const IndexArray& columns,
                                const ValueArray& values);

StoredRows read_compressed_columns(const Communicator& comm, const EntryShape& shape,
                                   GlobalIndex entries, const IndexArray& starts,
                                   const IndexArray& rows, const ValueArray& values);

StoredRows read_dense_rows(const Communicator& comm, const EntryShape& shape,
                           const ValueArray& values);

/// `values` may be asked for a run that spans several columns.
StoredRows read_dense_columns(const Communicator& comm, const EntryShape& shape,
                              const ValueArray& values);

}  // namespace sparsec
