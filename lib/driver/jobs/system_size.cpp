#include "driver/jobs/system_size.hpp"

#include "core/text.hpp"
#include "driver/jobs/solve_options.hpp"
#include "sparse/direct/sparse_lu.hpp"

namespace sparsec {

SystemSize model_size(const Settings& settings, double scalar_bytes) {
  const ModelOutline outline = outline_of(matrix_model_of(settings));
  return {outline.rows, outline.nonzeros, 1, scalar_bytes};
}

SystemSize stated_size(const Outline& file, double scalar_bytes) {
  const double copies = file.symmetry == Symmetry::general ? 1 : 2;
  const auto rows = static_cast<double>(file.rows);
  // The zeros of a dense file are not kept.
  return {rows, file.dense ? rows : copies * static_cast<double>(file.entries), 1, scalar_bytes};
}

std::string_view matrix_size_key(const Settings& settings) {
  return settings.has("matrix.grid") ? "matrix.grid" : "matrix.file";
}

void require_memory_for(const Workplace& workplace, SystemSize size) {
  const Settings& settings = *workplace.settings;
  workplace.machine->require_memory(solve_memory(settings, size, workplace.comm->size()),
                                    matrix_size_key(settings));
}

void check_limits(const Settings& settings, GlobalIndex rows, GlobalIndex nonzeros, int ranks) {
  if (settings.is("matrix.partition", "graph")) require_graph_partition(rows, nonzeros, ranks);
  if (!settings.is("solver.method", "direct") || direct_admits(rows, nonzeros)) return;
  throw settings.error(
      "solver.method",
      "a direct solve takes at most {} and {}, and this matrix has {} and {}; use \"auto\"",
      counted(direct_row_limit, "row"), counted(direct_nonzero_limit, "nonzero"),
      counted(rows, "row"), counted(nonzeros, "nonzero"));
}

}  // namespace sparsec
