// HDF5 files with SciPy's arrays `data`, `indices` and `indptr`, or with a dense data set.
#include <array>

#include "core/text.hpp"
#include "io/hdf5_arrays.hpp"
#include "sparse/files/file_arrays.hpp"
#include "sparse/files/readers.hpp"

namespace sparsec {
namespace {

using Array = Hdf5Arrays::Array;
using Kind = Hdf5Arrays::Kind;

std::string listed(std::span<const std::string> names) {
  constexpr std::size_t most = 8;
  std::string text;
  for (const std::string& name : names.first(std::min(names.size(), most))) {
    text += (text.empty() ? "" : ", ") + name;
  }
  if (names.size() > most) text += ", ...";
  return names.empty() ? "none" : text;
}

class Hdf5MatrixFile final : public MatrixFile {
 public:
  explicit Hdf5MatrixFile(const OpenRequest& request) {
    request.comm->agree([&] {
      outline_.place = request.input->name();
      file_ = std::make_unique<Hdf5Arrays>(*request.input);
      std::vector<std::string> groups;
      for (const std::string& path : file_->paths()) {
        if (path.ends_with("/indptr")) groups.push_back(path.substr(0, path.rfind('/') + 1));
      }
      if (groups.size() > 1) {
        throw input_error(
            "{} holds several matrices ({}); copy one to a file of its own, as with "
            "h5copy",
            outline_.place, listed(groups));
      }
      if (groups.empty()) {
        find_dense(request.role);
      } else {
        group_ = groups.front();
        find_compressed(*request.log);
        find_vectors();
      }
      constexpr std::array fields{ValueKind::integer, ValueKind::real, ValueKind::complex};
      outline_.field = fields.at(static_cast<std::size_t>(data_.kind));
    });
  }

  const Outline& outline() const override { return outline_; }

 private:
  void find_dense(Role role) {
    const std::vector<std::string>& paths = file_->paths();
    std::vector<std::string> choices{"/x", "/x0", "/b"};
    if (role == Role::rhs) std::ranges::reverse(choices);
    if (paths.size() == 1) choices.push_back(paths.front());
    const auto found = std::ranges::find_first_of(choices, paths);
    if (found == choices.end()) {
      throw input_error(
          "{}: expected the data sets data, indices and indptr for a matrix, or x or "
          "b for vectors, but it has {}",
          outline_.place, listed(paths));
    }
    data_ = file_->array(*found);
    if (static_cast<double>(data_.rows) * static_cast<double>(data_.columns) > 1e18) {
      throw input_error("{}: the size of {} is damaged", outline_.place, data_.path);
    }
    outline_.format = fmt::format("HDF5 (data set {})", data_.path);
    outline_.dense = true;
    outline_.rows = data_.rows;
    outline_.columns = data_.columns;
    outline_.entries = data_.rows * data_.columns;
  }

  Array list_named(const std::string& name) const {
    if (!file_->has(group_ + name)) {
      throw input_error("{} has {}indptr, but no {}{}", outline_.place, group_, group_, name);
    }
    Array array = file_->array(group_ + name);
    if (array.columns != 1 || (name != "data" && array.kind != Kind::integer)) {
      throw input_error("{}: {} must be a list of {}", outline_.place, array.path,
                        name == "data" ? "numbers" : "integers");
    }
    return array;
  }

  /// The other names are those of AnnData and h5sparse.
  void find_compressed(Log& log) {
    starts_ = list_named("indptr");
    indices_ = list_named("indices");
    data_ = list_named("data");
    std::vector<GlobalIndex> shape;
    std::string layout;
    for (const char* name : {"shape", "h5sparse_shape"}) {
      if (shape.empty()) shape = file_->integers(group_, name);
    }
    for (const char* name : {"format", "h5sparse_format", "encoding-type"}) {
      if (layout.empty()) layout = lower_case(file_->word(group_, name));
    }
    if (shape.empty() && layout.empty() && group_ != "/") {
      shape = file_->integers("/", "shape");
      if (!shape.empty()) layout = lower_case(file_->word("/", "format"));
    }
    const GlobalIndex lines = starts_.rows - 1;
    if (shape.empty()) {
      log.note("{} has no shape; taking the matrix to be square", outline_.place);
      shape = {lines, lines};
    }
    if (shape.size() != 2 || std::ranges::min(shape) < 0) {
      throw input_error("{}: shape must be the numbers of rows and columns", outline_.place);
    }
    if (!layout.empty() && !layout.starts_with("csr") && !layout.starts_with("csc")) {
      throw input_error("{}: the format is {}; save the matrix after .tocsr()", outline_.place,
                        in_quotes(layout));
    }
    by_columns_ = layout.empty() ? lines != shape[0] : layout.starts_with("csc");
    if (lines != shape[by_columns_ ? 1 : 0] || indices_.rows != data_.rows) {
      throw input_error(
          "{}: the lengths of indptr ({}), indices ({}) and data ({}) do not suit a "
          "matrix of shape ({}, {})",
          outline_.place, starts_.rows, indices_.rows, data_.rows, shape[0], shape[1]);
    }
    outline_.format = fmt::format("HDF5 ({})", by_columns_ ? "csc" : "csr");
    outline_.rows = shape[0];
    outline_.columns = shape[1];
    outline_.entries = data_.rows;
    const std::vector<GlobalIndex> block = file_->integers(group_, "block_size");
    if (block.size() == 1 && block[0] > 0 && block[0] <= 1 << 16) outline_.block_size = block[0];
  }

  /// Beside the matrix, or at the root. One that is not there has no columns.
  Array vectors_named(const std::string& name) const {
    const std::string path = file_->has(group_ + name) ? group_ + name : "/" + name;
    if (!file_->has(path)) return {.columns = 0};
    Array array = file_->array(path);
    if (array.rows == outline_.rows) return array;
    throw input_error("{}: {} has {}, but the matrix has {}", outline_.place, path,
                      counted(array.rows, "row"), outline_.rows);
  }

  void find_vectors() {
    rhs_ = vectors_named("b");
    guess_ = vectors_named("x0");
    outline_.rhs_count = rhs_.columns;
    outline_.has_guess = guess_.columns > 0;
    outline_.complex_vectors = rhs_.kind == Kind::complex || guess_.kind == Kind::complex;
  }

  IndexArray indices(const Array& array) const {
    return {
        [&](GlobalIndex first, std::span<GlobalIndex> into) { file_->read(array, first, into); },
        [&](GlobalIndex at) { return fmt::format("{}: {}[{}]", outline_.place, array.path, at); }};
  }

  ValueArray values(const Array& array) const {
    return [&](GlobalIndex first, Values& into) {
      if (into.size() > 0) file_->read(array, first / array.columns, into.numbers());
    };
  }

  StoredRows read_dense(const Communicator& comm, const Array& array) const {
    return read_dense_rows(comm,
                           {outline_.place, array.rows, array.columns, array.kind == Kind::complex},
                           values(array));
  }

  StoredRows read_part(const Communicator& comm, Role part) override {
    if (part != Role::matrix) return read_dense(comm, part == Role::rhs ? rhs_ : guess_);
    if (outline_.dense) return read_dense(comm, data_);
    // Data sets may be compressed or unwritten, so the file's length does not bound them.
    require_room_for_compressed(comm, outline_.shape(), starts_.rows, data_.rows);
    if (by_columns_) {
      return read_compressed_columns(comm, outline_.shape(), outline_.entries, indices(starts_),
                                     indices(indices_), values(data_));
    }
    return read_compressed_rows(
        comm, outline_.shape(),
        read_starts(comm, outline_.rows, outline_.entries, indices(starts_)), indices(indices_),
        values(data_));
  }

  std::unique_ptr<Hdf5Arrays> file_;
  Outline outline_;
  std::string group_;
  bool by_columns_ = false;
  Array starts_;
  Array indices_;
  Array data_;
  Array rhs_;
  Array guess_;
};

}  // namespace

bool is_hdf5(std::string_view head) { return head.starts_with("\x89HDF"); }

std::unique_ptr<MatrixFile> open_hdf5(const OpenRequest& request) {
  return std::make_unique<Hdf5MatrixFile>(request);
}

}  // namespace sparsec
