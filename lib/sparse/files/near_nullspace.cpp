#include "sparse/files/near_nullspace.hpp"

#include "core/text.hpp"
#include "kernels/amg/prolongator.hpp"
#include "sparse/files/matrix_file.hpp"
#include "sparse/files/typed_rows.hpp"
#include "sparse/models/rigid_modes.hpp"
#include "sparse/partition/route.hpp"

namespace sparsec {
namespace {

constexpr GlobalIndex most_nullspace_vectors = kernels::most_modes;

bool is_one_vector(const Outline& outline, GlobalIndex rows) {
  return std::min(outline.rows, outline.columns) == 1 &&
         std::max(outline.rows, outline.columns) == rows;
}

DenseRows<double> real_columns(const Communicator& comm, MatrixFile& file, std::string_view what,
                               bool is_flat) {
  const Outline& outline = file.outline();
  if (outline.complex())
    throw input_error("{}: the {} must be real, but the values are complex", outline.place, what);
  StoredRows stored = file.read(comm);
  if (is_flat) stored = stood_upright(comm, std::move(stored), outline.place);
  return as_vectors<double>(comm, std::move(stored), outline.place);
}

/// Each rank gets whole nodes.
DenseRows<double> nodes_of_column(const Communicator& comm, const DenseRows<double>& column,
                                  GlobalIndex rows, int dimensions) {
  const GlobalIndex nodes = Partition::even(rows / dimensions, comm.size()).count(comm.rank());
  const Route route = Route::to_runs(comm, column.size(), comm.partition_of(nodes * dimensions));
  return {static_cast<std::size_t>(dimensions), route.carry(column.values)};
}

}  // namespace

DenseRows<double> read_near_nullspace(const Communicator& comm, const Path& path,
                                      const Partition& rows, Log& log) {
  const auto file = open_matrix_file(comm, path, Role::guess, log);
  const Outline& outline = file->outline();
  const bool is_flat = outline.rows != rows.total() && is_one_vector(outline, rows.total());
  if (!is_flat && (outline.rows != rows.total() || outline.columns < 1 ||
                   outline.columns > most_nullspace_vectors)) {
    throw input_error(
        "{}: the near-nullspace is {} by {}, but must have the matrix's {}, and 1 to {} columns",
        outline.place, outline.rows, outline.columns, counted(rows.total(), "row"),
        most_nullspace_vectors);
  }
  return real_columns(comm, *file, "near-nullspace", is_flat);
}

Mesh read_mesh(const Communicator& comm, const Path& path, GlobalIndex rows,
               std::optional<int> block_size, Log& log) {
  const auto file = open_matrix_file(comm, path, Role::guess, log);
  const Outline& outline = file->outline();
  if (outline.rows > 0 && rows % outline.rows == 0 &&
      (outline.columns == 2 || outline.columns == 3)) {
    return {outline.place, real_columns(comm, *file, "coordinates", false), rows / outline.rows};
  }
  if (!is_one_vector(outline, rows)) {
    throw input_error(
        "{}: the coordinates are {} by {}, but need 2 or 3 columns and a row for each node, and "
        "the nodes must divide the matrix's {}",
        outline.place, outline.rows, outline.columns, counted(rows, "row"));
  }
  const int dimensions = block_size.value_or(0);
  if ((dimensions != 2 && dimensions != 3) || rows % dimensions != 0) {
    throw input_error(
        "{}: coordinates in one column need a matrix.block_size of 2 or 3 that divides the "
        "matrix's {}; or give a row for each node",
        outline.place, counted(rows, "row"));
  }
  const DenseRows<double> column = real_columns(comm, *file, "coordinates", outline.rows == 1);
  return {outline.place, nodes_of_column(comm, column, rows, dimensions), dimensions};
}

std::optional<DenseRows<double>> near_nullspace_of(const Communicator& comm, const Mesh& mesh,
                                                   const Partition& rows, Log& log) {
  if (mesh.unknowns == 1) {
    log.note("there is one unknown per node, so the coordinates are not needed");
    return std::nullopt;
  }
  std::optional<DenseRows<double>> modes = rigid_body_modes(comm, mesh.nodes, mesh.unknowns);
  if (!modes) {
    throw input_error(
        "{}: the coordinates give {} per node in {} dimensions, but rigid-body modes are known for "
        "2 or 3 in a plane, and 3 or 6 in space; give matrix.near_nullspace instead",
        mesh.place, counted(mesh.unknowns, "unknown"), mesh.nodes.width);
  }
  modes->values = Route::to_runs(comm, modes->size(), rows).carry(modes->values, modes->width);
  return modes;
}

}  // namespace sparsec
