// A PETSc file does not say how wide its numbers are. The first id shows that for the integers, and
// the place where the first object ends shows it for the values.
#include <array>
#include <cstring>

#include "core/text.hpp"
#include "sparse/files/file_arrays.hpp"
#include "sparse/files/petsc_format.hpp"
#include "sparse/files/readers.hpp"

namespace sparsec {
namespace {

template <class Stored>
Stored decode(const char* bytes) {
  std::conditional_t<sizeof(Stored) == 4, std::uint32_t, std::uint64_t> bits = 0;
  std::memcpy(&bits, bytes, sizeof(bits));
  return std::bit_cast<Stored>(petsc::reorder(bits));
}

template <class Stored, class Number>
void read_numbers(Input& input, Offset offset, std::span<Number> into) {
  constexpr std::size_t block = 1 << 15;
  for (std::size_t first = 0; first < into.size(); first += block) {
    const std::size_t count = std::min(block, into.size() - first);
    const std::string bytes = input.bytes(offset + first * sizeof(Stored), count * sizeof(Stored));
    if (bytes.size() < count * sizeof(Stored)) throw input_error("{} is cut short", input.name());
    for (std::size_t k = 0; k < count; ++k) {
      into[first + k] = decode<Stored>(&bytes[k * sizeof(Stored)]);
    }
  }
}

/// Of a vector, a matrix, an index set, a mesh or any other object.
bool is_object_id(GlobalIndex id) { return id >= 1211211 && id < 1211300; }

/// 4 or 8; 0 if this is no PETSc file.
Offset integer_bytes_of(std::string_view head) {
  if (head.size() < 8) return 0;
  if (is_object_id(decode<std::int32_t>(std::to_address(head.begin())))) return 4;
  return is_object_id(decode<std::int64_t>(std::to_address(head.begin()))) ? 8 : 0;
}

class PetscFile final : public MatrixFile {
 public:
  explicit PetscFile(const OpenRequest& request)
      : input_(request.input),
        size_(input_->size()),
        integer_bytes_(integer_bytes_of(input_->bytes(0, 8))) {
    outline_.place = input_->name();
    const GlobalIndex id = integer_at(0);
    if (id != petsc::matrix_id && id != petsc::vector_id) {
      throw input_error("{} is a PETSc file, but starts with neither a matrix nor a vector",
                        input_->name());
    }
    outline_.rows = count_at(integer_bytes_);
    is_matrix_ = id == petsc::matrix_id;
    if (is_matrix_) {
      find_matrix();
    } else {
      find_value_width(2 * integer_bytes_, outline_.rows);
      find_vectors(0);
      outline_.dense = true;
      outline_.columns = std::ssize(vectors_);
      outline_.entries = outline_.rows * outline_.columns;
    }
    outline_.format = fmt::format("PETSc binary ({}-bit indices, {} precision)", 8 * integer_bytes_,
                                  value_bytes_ == sizeof(float) ? "single" : "double");
  }

  const Outline& outline() const override { return outline_; }

 private:
  Error cut_short() const {
    return input_error("{}: its {} do not match the sizes that it declares; is it cut short?",
                       input_->name(), counted(size_, "byte"));
  }

  void read_integers(Offset offset, std::span<GlobalIndex> into) const {
    (integer_bytes_ == 4 ? read_numbers<std::int32_t, GlobalIndex>
                         : read_numbers<std::int64_t, GlobalIndex>)(*input_, offset, into);
  }

  void read_values(Offset start, GlobalIndex first, std::span<double> into) const {
    (value_bytes_ == 4 ? read_numbers<float, double>
                       : read_numbers<double, double>)(*input_, start + first * value_bytes_, into);
  }

  /// As if the vectors lay end to end.
  void read_vectors(GlobalIndex first, Values& into) const {
    for (std::span<double> rest = into.numbers(); !rest.empty();) {
      const GlobalIndex row = first % outline_.rows;
      const std::size_t count = std::min(rest.size(), (outline_.rows - row) * into.parts());
      read_values(vectors_[first / outline_.rows], row, rest.first(count));
      rest = rest.subspan(count);
      first += outline_.rows - row;
    }
  }

  GlobalIndex integer_at(Offset offset) const {
    GlobalIndex value = 0;
    read_integers(offset, {&value, 1});
    return value;
  }

  /// A count of things that each take at least a byte of the file.
  GlobalIndex count_at(Offset offset) const {
    const GlobalIndex count = integer_at(offset);
    if (count < 0 || count > size_) throw cut_short();
    return count;
  }

  void find_matrix() {
    outline_.columns = integer_at(2 * integer_bytes_);
    outline_.dense = integer_at(3 * integer_bytes_) == petsc::dense_mark;
    const GlobalIndex most_columns = size_ / std::max<GlobalIndex>(outline_.rows, 1);
    if (outline_.columns < 0 || (outline_.dense && outline_.columns > most_columns)) {
      throw cut_short();
    }
    outline_.entries =
        outline_.dense ? outline_.rows * outline_.columns : count_at(3 * integer_bytes_);
    values_ = (outline_.dense ? 4 : 4 + outline_.rows + outline_.entries) * integer_bytes_;
    find_value_width(values_, outline_.entries);
    find_vectors(values_ + outline_.entries * value_bytes_);
    outline_.rhs_count = vectors_.empty() ? 0 : 1;
    outline_.has_guess = vectors_.size() > 1;
    outline_.complex_vectors = outline_.complex();
  }

  /// Part of a value can look like an id. So a width that explains the whole file comes before one
  /// that merely ends at an object.
  void find_value_width(Offset start, GlobalIndex count) {
    // With no value to go by, any width fits, so the usual one is first.
    const auto widths =
        count == 0 ? std::array<Offset, 3>{8, 4, 16} : std::array<Offset, 3>{4, 8, 16};
    const auto ends_at_object = [&](Offset bytes) {
      const Offset end = start + count * bytes;
      return end + integer_bytes_ <= size_ && is_object_id(integer_at(end));
    };
    const auto explains_all = [&](Offset bytes) {
      Offset end = start + count * bytes;
      while (has_vector_at(end)) end += 2 * integer_bytes_ + outline_.rows * bytes;
      return end == size_;
    };
    const auto* width = std::ranges::find_if(widths, explains_all);
    if (width == widths.end()) width = std::ranges::find_if(widths, ends_at_object);
    if (width == widths.end()) throw cut_short();
    value_bytes_ = *width;
    if (*width == sizeof(Complex)) outline_.field = ValueKind::complex;
  }

  bool has_vector_at(Offset offset) const {
    return offset + 2 * integer_bytes_ <= size_ && integer_at(offset) == petsc::vector_id &&
           integer_at(offset + integer_bytes_) == outline_.rows;
  }

  /// Those of the right length that follow each other. Whatever comes after them is not ours.
  void find_vectors(Offset offset) {
    while (offset < size_ && integer_at(offset) == petsc::vector_id &&
           integer_at(offset + integer_bytes_) == outline_.rows) {
      vectors_.push_back(offset + 2 * integer_bytes_);
      offset = vectors_.back() + outline_.rows * value_bytes_;
      if (offset > size_) throw cut_short();
    }
  }

  HostArray<std::size_t> starts_from_lengths(const Communicator& comm) const {
    const Partition rows = Partition::even(outline_.rows, comm.size());
    HostArray<std::size_t> starts{0};
    comm.agree([&] {
      HostArray<GlobalIndex> lengths(rows.count(comm.rank()));
      read_integers((4 + rows.begin(comm.rank())) * integer_bytes_, lengths);
      for (const GlobalIndex length : lengths) {
        if (length < 0 || length > outline_.entries - static_cast<GlobalIndex>(starts.back())) {
          throw input_error("{}: row {} has length {}, which does not fit the {} declared",
                            input_->name(), rows.begin(comm.rank()) + starts.size(), length,
                            counted(outline_.entries, "entry"));
        }
        starts.push_back(starts.back() + length);
      }
    });
    const Partition entries = comm.partition_of(starts.back());
    if (entries.total() != outline_.entries) {
      throw input_error("{}: the rows have {}, but the file declares {}", input_->name(),
                        counted(entries.total(), "entry"), outline_.entries);
    }
    for (std::size_t& start : starts) start += entries.begin(comm.rank());
    return starts;
  }

  StoredRows read_part(const Communicator& comm, Role part) override {
    EntryShape shape = outline_.shape();
    if (!is_matrix_ || part != Role::matrix) {
      if (is_matrix_) shape.columns = 1;
      return read_dense_columns(comm, shape, [&](GlobalIndex first, Values& into) {
        read_vectors(first + (part == Role::guess ? shape.rows : 0), into);
      });
    }
    const ValueArray values = [&](GlobalIndex first, Values& into) {
      read_values(values_, first, into.numbers());
    };
    if (outline_.dense) return read_dense_rows(comm, shape, values);
    const auto offset_of = [&](GlobalIndex entry) {
      return (4 + outline_.rows + entry) * integer_bytes_;
    };
    const IndexArray columns{[&](GlobalIndex first, std::span<GlobalIndex> into) {
                               read_integers(offset_of(first), into);
                             },
                             [&](GlobalIndex entry) {
                               return fmt::format("{}, byte {}", shape.place, offset_of(entry));
                             }};
    require_room_for_compressed(comm, shape, outline_.rows, outline_.entries);
    return read_compressed_rows(comm, shape, starts_from_lengths(comm), columns, values);
  }

  SharedInput input_;
  Offset size_;
  Offset integer_bytes_;
  Offset value_bytes_ = 0;
  Outline outline_;
  bool is_matrix_ = false;
  Offset values_ = 0;            ///< where the matrix's values start
  std::vector<Offset> vectors_;  ///< where each one's values start
};

}  // namespace

bool is_petsc(std::string_view head) { return integer_bytes_of(head) != 0; }

std::unique_ptr<MatrixFile> open_petsc(const OpenRequest& request) {
  return std::make_unique<PetscFile>(request);
}

}  // namespace sparsec
