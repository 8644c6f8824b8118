#include "sparse/files/file_arrays.hpp"

#include "core/text.hpp"
#include "io/room.hpp"

namespace sparsec {
namespace {

/// Makes the indices count from 0, and refuses one that is not below `limit`.
void rebase(std::span<GlobalIndex> indices, GlobalIndex first, GlobalIndex limit,
            const IndexArray& array) {
  const GlobalIndex base = array.base;
  const auto is_outside = [=](GlobalIndex index) { return index < base || index - base >= limit; };
  std::size_t bad = indices.size();
#pragma omp parallel for reduction(min : bad) if (indices.size() > 1000000)
  for (std::size_t k = 0; k < indices.size(); ++k) {
    if (is_outside(indices[k])) {
      bad = std::min(bad, k);
    } else if (base != 0) {
      indices[k] -= base;
    }
  }
  if (bad == indices.size()) return;
  throw input_error("{}: index {} is not between {} and {}",
                    array.place(first + static_cast<GlobalIndex>(bad)), indices[bad], base,
                    limit - 1 + base);
}

StoredRows dense_share(const Communicator& comm, const EntryShape& shape) {
  const double count =
      static_cast<double>(shape.rows) * std::max(static_cast<double>(shape.columns), 1.0);
  require_room(comm, count * (shape.complex ? sizeof(Complex) : sizeof(double)), shape.place);
  StoredRows stored = StoredRows::share(comm, shape.rows, shape.columns, true);
  stored.values = Values::with_size(stored.size() * shape.columns, shape.complex);
  return stored;
}

}  // namespace

void require_room_for_compressed(const Communicator& comm, const EntryShape& shape,
                                 GlobalIndex starts, GlobalIndex entries) {
  const double numbers = static_cast<double>(entries) * (shape.complex ? 3 : 2);
  require_room(comm, (numbers + static_cast<double>(starts)) * sizeof(double), shape.place);
}

HostArray<std::size_t> read_starts(const Communicator& comm, GlobalIndex rows, GlobalIndex entries,
                                   const IndexArray& starts) {
  const Partition shares = Partition::even(rows, comm.size());
  const GlobalIndex first = shares.begin(comm.rank());
  HostArray<std::size_t> own;
  comm.agree([&] {
    allocate(own, shares.count(comm.rank()) + 1);
    const std::span found(reinterpret_cast<GlobalIndex*>(own.data()), own.size());
    starts.read(first, found);
    GlobalIndex least = starts.base;
    for (GlobalIndex k = 0; k < std::ssize(found); ++k) {
      const GlobalIndex most = starts.base + (first + k == 0 ? 0 : entries);
      if (first + k == rows) least = starts.base + entries;
      if (found[k] < least || found[k] > most) {
        throw input_error("{}: pointer {} does not fit: for {}, they must rise from {} to {}",
                          starts.place(first + k), found[k], counted(entries, "entry"), starts.base,
                          starts.base + entries);
      }
      least = found[k];
      found[k] -= starts.base;
    }
  });
  return own;
}

StoredRows read_compressed_rows(const Communicator& comm, const EntryShape& shape,
                                HostArray<std::size_t> starts, const IndexArray& columns,
                                const ValueArray& values) {
  StoredRows stored = StoredRows::share(comm, shape.rows, shape.columns, false);
  const auto first = static_cast<GlobalIndex>(starts.front());
  for (std::size_t& start : starts) start -= first;
  stored.row_starts = std::move(starts);
  comm.agree([&] {
    allocate(stored.columns, stored.row_starts.back());
    columns.read(first, stored.columns);
    rebase(stored.columns, first, shape.columns, columns);
    stored.values = Values::with_size(stored.columns.size(), shape.complex);
    values(first, stored.values);
    stored.sort_and_merge();
  });
  return stored;
}

StoredRows read_compressed_columns(const Communicator& comm, const EntryShape& shape,
                                   GlobalIndex entries, const IndexArray& starts,
                                   const IndexArray& rows, const ValueArray& values) {
  EntryShape lying = shape;
  std::swap(lying.rows, lying.columns);
  return transposed(comm, shape,
                    read_compressed_rows(
                        comm, lying, read_starts(comm, lying.rows, entries, starts), rows, values));
}

StoredRows read_dense_rows(const Communicator& comm, const EntryShape& shape,
                           const ValueArray& values) {
  StoredRows stored = dense_share(comm, shape);
  comm.agree([&] { values(stored.first_row() * shape.columns, stored.values); });
  return stored;
}

StoredRows read_dense_columns(const Communicator& comm, const EntryShape& shape,
                              const ValueArray& values) {
  StoredRows stored = dense_share(comm, shape);
  comm.agree([&] {
    if (stored.size() == 0) return;
    // Finding a place in a file costs more than a short column, so those are read many at a time.
    constexpr GlobalIndex run_length = 1 << 16;
    const GlobalIndex together = std::max<GlobalIndex>(run_length / shape.rows, 1);
    Values slab{shape.complex};
    for (GlobalIndex first = 0; first < shape.columns; first += together) {
      const GlobalIndex count = std::min(together, shape.columns - first);
      slab.resize((count - 1) * shape.rows + stored.size());
      values(first * shape.rows + stored.first_row(), slab);
      for (GlobalIndex k = 0; k < count; ++k) {
        for (std::size_t row = 0; row < stored.size(); ++row) {
          stored.values.set(row * shape.columns + first + k, slab[k * shape.rows + row]);
        }
      }
    }
  });
  return stored;
}

}  // namespace sparsec
