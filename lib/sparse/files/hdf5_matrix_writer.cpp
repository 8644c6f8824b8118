// HDF5 files with SciPy's compressed rows, or with vectors in the data set `x`.
#include <array>
#include <limits>

#include "io/hdf5_writer.hpp"
#include "sparse/files/writers.hpp"

namespace sparsec {
namespace {

void add_values(Hdf5Contents& contents, const std::string& name, const StoredRows& rows) {
  const std::size_t width = rows.dense ? rows.width : 1;
  const RowShape shape{rows.values.complex ? Element::complex128 : Element::float64, width,
                       std::max<std::size_t>(width, 1) * rows.values.parts() * sizeof(double)};
  contents.datasets.push_back({name, shape, std::as_bytes(rows.values.numbers()), rows.dense});
}

template <class Index>
void write_matrix(const Communicator& comm, const Path& path, const Saved& saved,
                  GlobalIndex first_entry) {
  const StoredRows& matrix = saved.rows;
  const std::vector<Index> columns(matrix.columns.begin(), matrix.columns.end());
  std::vector<Index> starts(matrix.row_starts.begin() + (comm.is_root() ? 0 : 1),
                            matrix.row_starts.end());
  for (Index& start : starts) start += first_entry;

  Hdf5Contents contents;
  const std::array shape{matrix.height(), matrix.width};
  contents.add_array<GlobalIndex>("", "shape", shape);
  contents.add_value("", "format", std::string("csr"));
  if (saved.block_size) contents.add_value("", "block_size", *saved.block_size);
  // Users who follow SciPy's save_npz look for the shape among the data sets.
  contents.add_rows<GlobalIndex, GlobalIndex>("shape",
                                              std::span(shape).first(comm.is_root() ? 2 : 0));
  contents.add_rows<Index, Index>("indptr", starts);
  contents.add_rows<Index, Index>("indices", columns);
  add_values(contents, "data", matrix);
  if (saved.rhs) add_values(contents, "b", *saved.rhs);
  if (saved.guess) add_values(contents, "x0", *saved.guess);
  write_hdf5(comm, path, contents);
}

}  // namespace

void write_hdf5_matrix(const Communicator& comm, const Destination& destination,
                       const Saved& saved) {
  if (saved.rows.dense) {
    Hdf5Contents contents;
    add_values(contents, "x", saved.rows);
    if (saved.time) contents.add_value("", "time", *saved.time);
    write_hdf5(comm, destination.path, contents);
    return;
  }
  const Partition entries = comm.partition_of(saved.rows.columns.size());
  const bool wide =
      std::max(saved.rows.width, entries.total()) > std::numeric_limits<std::int32_t>::max();
  (wide ? write_matrix<std::int64_t> : write_matrix<std::int32_t>)(comm, destination.path, saved,
                                                                   entries.begin(comm.rank()));
}

}  // namespace sparsec
