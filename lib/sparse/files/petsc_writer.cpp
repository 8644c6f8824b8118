// PETSc binary files in double precision. Integers have 32 bits, as in PETSc's usual build, unless
// the sizes need 64.
#include <limits>

#include "sparse/files/petsc_format.hpp"
#include "sparse/files/writers.hpp"

namespace sparsec {
namespace {

class PetscEncoder {
 public:
  PetscEncoder(const Communicator& comm, bool wide, bool complex)
      : comm_(&comm), wide_(wide), complex_(complex) {}

  void add_matrix(const StoredRows& matrix, GlobalIndex entries) {
    add_header({petsc::matrix_id, matrix.height(), matrix.width, entries});
    sections_.emplace_back();
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      add_integer(matrix.row_starts[row + 1] - matrix.row_starts[row]);
    }
    sections_.emplace_back();
    for (const GlobalIndex column : matrix.columns) add_integer(column);
    sections_.emplace_back();
    for (std::size_t k = 0; k < matrix.values.size(); ++k) add_value(matrix.values[k]);
  }

  void add_vectors(const StoredRows& vectors) {
    for (GlobalIndex column = 0; column < vectors.width; ++column) {
      add_header({petsc::vector_id, vectors.height()});
      sections_.emplace_back();
      for (std::size_t row = 0; row < vectors.size(); ++row) {
        add_value(vectors.values[row * vectors.width + column]);
      }
    }
  }

  std::vector<std::string> take_sections() { return std::move(sections_); }

 private:
  void add_header(std::initializer_list<GlobalIndex> integers) {
    sections_.emplace_back();
    if (!comm_->is_root()) return;
    for (const GlobalIndex integer : integers) add_integer(integer);
  }

  template <class Bits>
  void add_bits(Bits bits) {
    bits = petsc::reorder(bits);
    sections_.back().append(reinterpret_cast<const char*>(&bits), sizeof(bits));
  }

  void add_integer(std::uint64_t integer) {
    if (wide_) {
      add_bits(integer);
    } else {
      add_bits(static_cast<std::uint32_t>(integer));
    }
  }

  void add_value(Complex value) {
    add_bits(std::bit_cast<std::uint64_t>(value.re));
    if (complex_) add_bits(std::bit_cast<std::uint64_t>(value.im));
  }

  const Communicator* comm_;
  bool wide_;
  bool complex_;
  std::vector<std::string> sections_;
};

}  // namespace

void write_petsc(const Communicator& comm, const Destination& destination, const Saved& saved) {
  const StoredRows& rows = saved.rows;
  const GlobalIndex entries = comm.sum(std::ssize(rows.columns));
  const bool wide =
      std::max({rows.height(), rows.width, entries}) > std::numeric_limits<std::int32_t>::max();
  // A file has one scalar type.
  const bool complex = rows.values.complex || (saved.rhs && saved.rhs->values.complex) ||
                       (saved.guess && saved.guess->values.complex);
  PetscEncoder encoder(comm, wide, complex);
  if (rows.dense) {
    encoder.add_vectors(rows);
  } else {
    encoder.add_matrix(rows, entries);
  }
  if (saved.rhs) encoder.add_vectors(*saved.rhs);
  if (saved.guess) encoder.add_vectors(*saved.guess);
  publish_sections(comm, destination, encoder.take_sections());
}

}  // namespace sparsec
