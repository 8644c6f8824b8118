#include "sparse/files/load_system.hpp"

#include "core/text.hpp"
#include "sparse/files/matrix_file.hpp"
#include "sparse/files/typed_rows.hpp"

namespace sparsec {
namespace {

bool wants_stored_rhs(const SystemSource& source) {
  const BuiltRhs* built = std::get_if<BuiltRhs>(&source.rhs);
  return built != nullptr &&
         (*built == BuiltRhs::stored_or_ones || *built == BuiltRhs::stored_or_zeros);
}

void require_solvable(const Outline& matrix, bool may_be_singular) {
  if (matrix.rows != matrix.columns || matrix.rows == 0) {
    throw input_error("{}: the matrix is {} by {}, but must be square, with at least one row",
                      matrix.place, matrix.rows, matrix.columns);
  }
  if (!may_be_singular && matrix.rows / 2 > matrix.entries) {
    throw input_error("{}: {} cannot fill {}, so the matrix is singular", matrix.place,
                      counted(matrix.entries, "entry"), counted(matrix.rows, "row"));
  }
}

/// Of a file that is given for its vectors, but may hold a matrix that comes with some.
Role part_for(Role role, const Outline& outline) {
  const bool is_carried = role == Role::rhs ? outline.rhs_count > 0 : outline.has_guess;
  return is_carried ? role : Role::matrix;
}

bool has_complex_vectors(const Communicator& comm, const Path& path, Role role) {
  Log silent;
  const auto file = open_matrix_file(comm, path, role, silent);
  const Outline& outline = file->outline();
  return part_for(role, outline) == role ? outline.complex_vectors : outline.complex();
}

/// One vector may also lie flat, as a row.
StoredRows read_vectors(const Communicator& comm, MatrixFile& file, Role role, GlobalIndex rows) {
  const Outline& outline = file.outline();
  const auto require_fit = [&](GlobalIndex height, GlobalIndex width) {
    if ((height == rows && width > 0) || (height == 1 && width == rows)) return;
    throw input_error("{}: the {} is {} by {}, but the matrix has {}", outline.place,
                      role == Role::rhs ? "right-hand side" : "first guess", height, width,
                      counted(rows, "row"));
  };
  const Role part = part_for(role, outline);
  if (part == Role::matrix) require_fit(outline.rows, outline.columns);
  StoredRows stored = file.read(comm, part);
  require_fit(stored.height(), stored.width);
  if (stored.height() == rows) return stored;
  return stood_upright(comm, std::move(stored), outline.place);
}

template <class T>
DenseRows<T> vectors_from(const Communicator& comm, MatrixFile& file, Role role, GlobalIndex rows) {
  return as_vectors<T>(comm, read_vectors(comm, file, role, rows), file.outline().place);
}

template <class T>
DenseRows<T> repeated(const DenseRows<T>& vector, std::size_t width) {
  DenseRows<T> copies{width};
  for (const T& value : vector.values) copies.values.insert(copies.values.end(), width, value);
  return copies;
}

template <class T>
DenseRows<T> guess_from(const Communicator& comm, MatrixFile& file, GlobalIndex rows,
                        std::size_t rhs_width, bool evolves) {
  DenseRows<T> guess = vectors_from<T>(comm, file, Role::guess, rows);
  if (guess.width == rhs_width || guess.width == 1 || (evolves && rhs_width == 1)) return guess;
  throw input_error("{}: the {} has {} columns, but the right-hand side has {}",
                    file.outline().place, evolves ? "initial state" : "first guess", guess.width,
                    rhs_width);
}

template <class T>
MatrixRows<T> mass_from(const Communicator& comm, const Path& path, GlobalIndex rows, Log& log) {
  const auto file = open_matrix_file(comm, path, Role::matrix, log);
  const Outline& outline = file->outline();
  if (outline.rows != rows || outline.columns != rows) {
    throw input_error("{0}: the mass matrix is {1} by {2}, but the matrix is {3} by {3}",
                      outline.place, outline.rows, outline.columns, rows);
  }
  return as_matrix<T>(comm, file->read(comm), outline.place);
}

}  // namespace

bool holds_complex_values(const Communicator& comm, const SystemSource& source) {
  if (const Path* path = std::get_if<Path>(&source.matrix)) {
    Log silent;
    const Outline matrix = open_matrix_file(comm, *path, Role::matrix, silent)->outline();
    if (matrix.complex()) return true;
    if (wants_stored_rhs(source) && matrix.rhs_count > 0 && matrix.complex_vectors) return true;
  } else if (outline_of(std::get<Model>(source.matrix)).complex) {
    return true;
  }
  if (Log silent; source.mass &&
                  open_matrix_file(comm, *source.mass, Role::matrix, silent)->outline().complex()) {
    return true;
  }
  const Path* rhs = std::get_if<Path>(&source.rhs);
  return (rhs != nullptr && has_complex_vectors(comm, *rhs, Role::rhs)) ||
         (source.initial && has_complex_vectors(comm, *source.initial, Role::guess));
}

template <class T>
LoadedSystem<T> load_system(const Communicator& comm, const SystemSource& source, Log& log) {
  const Model* model = std::get_if<Model>(&source.matrix);
  std::unique_ptr<MatrixFile> file;
  if (model == nullptr) {
    file = open_matrix_file(comm, std::get<Path>(source.matrix), Role::matrix, log);
    require_solvable(file->outline(), source.evolves);
    if (source.admit) source.admit(file->outline());
  }
  LoadedSystem<T> loaded{{model != nullptr
                              ? model_matrix<T>(comm, *model)
                              : as_matrix<T>(comm, file->read(comm), file->outline().place)}};
  if (model == nullptr) {
    loaded.block_size = file->outline().block_size;
    loaded.rhs_is_stored = wants_stored_rhs(source) && file->outline().rhs_count > 0;
  } else if (const int block_size = outline_of(*model).block_size; block_size > 1) {
    loaded.block_size = block_size;
  }

  auto& [matrix, rhs, initial, near_nullspace] = loaded.system;
  const GlobalIndex rows = matrix.partition.total();
  if (const Path* path = std::get_if<Path>(&source.rhs)) {
    rhs = vectors_from<T>(comm, *open_matrix_file(comm, *path, Role::rhs, log), Role::rhs, rows);
  } else if (loaded.rhs_is_stored) {
    rhs = vectors_from<T>(comm, *file, Role::rhs, rows);
  } else if (std::get<BuiltRhs>(source.rhs) == BuiltRhs::row_sums) {
    rhs.values = row_sums(matrix);
  } else {
    const BuiltRhs built = std::get<BuiltRhs>(source.rhs);
    const bool is_zero = built == BuiltRhs::zeros || built == BuiltRhs::stored_or_zeros;
    rhs.values.assign(matrix.size(), is_zero ? T{} : T{1});
  }

  if (source.initial) {
    initial = guess_from<T>(comm, *open_matrix_file(comm, *source.initial, Role::guess, log), rows,
                            rhs.width, source.evolves);
  } else if (source.starts_as_sine) {
    initial = sine_mode<T>(comm, std::get<Model>(source.matrix));
  } else if (loaded.rhs_is_stored && file->outline().has_guess) {
    initial = guess_from<T>(comm, *file, rows, rhs.width, source.evolves);
  } else {
    initial = {rhs.width, std::vector<T>(rhs.values.size())};
  }
  if (initial.width < rhs.width) initial = repeated(initial, rhs.width);
  if (rhs.width < initial.width) rhs = repeated(rhs, initial.width);
  if (source.mass) loaded.mass = mass_from<T>(comm, *source.mass, rows, log);
  return loaded;
}

#define SPARSEC_INSTANTIATE(T) \
  template LoadedSystem<T> load_system(const Communicator&, const SystemSource&, Log&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
