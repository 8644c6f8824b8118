#include "driver/jobs/solve_inputs.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "driver/jobs/memory_estimates.hpp"
#include "driver/jobs/time_options.hpp"
#include "sparse/direct/sparse_lu.hpp"
#include "sparse/files/matrix_file.hpp"
#include "sparse/files/near_nullspace.hpp"
#include "sparse/preconditioners/preconditioner.hpp"

namespace sparsec {
namespace {

GlobalIndex whole(double count) { return std::llround(std::min(count, 9e18)); }

template <class T>
SystemSize model_size(const Settings& settings) {
  const ModelOutline outline = outline_of(matrix_model_of(settings));
  return {outline.rows, outline.nonzeros, 1, sizeof(T)};
}

template <class T>
SystemSize stated_size(const Outline& file) {
  const double copies = file.symmetry == Symmetry::general ? 1 : 2;
  const auto rows = static_cast<double>(file.rows);
  // The zeros of a dense file are not kept.
  return {rows, file.dense ? rows : copies * static_cast<double>(file.entries), 1, sizeof(T)};
}

template <class T>
SystemSize loaded_size(const MatrixFacts& facts, const LinearSystem<T>& system) {
  return {static_cast<double>(facts.rows), static_cast<double>(facts.nonzeros),
          static_cast<double>(system.rhs.width), sizeof(T)};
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

void check_solver_suits(const MatrixFacts& facts, const Settings& settings, Log& log) {
  const auto& method = settings.get<std::string>("solver.method");
  const bool needs_symmetry = method == "cg" || method == "minres";
  constexpr std::string_view advice =
      "If the file holds one triangle of a symmetric matrix, its banner should say \"symmetric\"";
  if (facts.triangular && settings.has("matrix.file")) {
    if (needs_symmetry) {
      throw input_error("{}:1: the matrix is triangular, and {} needs a symmetric one. {}",
                        settings.get<std::string>("matrix.file"), method, advice);
    }
    log.note("the matrix is triangular, and is solved as such. {}", advice);
  }
  if (needs_symmetry && !facts.symmetric()) {
    log.note("the matrix is not symmetric (|A - A^H| / |A| is about {:.0e}), so {} may well fail",
             facts.asymmetry, method);
  }
  const auto& preconditioner = settings.get<std::string>("solver.preconditioner");
  if (facts.zero_diagonal && divides_by_diagonal(preconditioner)) {
    throw settings.error("solver.preconditioner",
                         "{} divides by the diagonal, which is zero in row {}; try "
                         "solver.preconditioner = \"auto\"",
                         preconditioner == "amg" ? "multigrid" : "Jacobi",
                         *facts.zero_diagonal + 1);
  }
}

template <class T>
Mesh mesh_of(const Workplace& workplace, const LoadedSystem<T>& loaded) {
  const Settings& settings = *workplace.settings;
  const auto path = settings.input("matrix.coordinates");
  if (!path) {
    return {"the grid", grid_points(*workplace.comm, matrix_model_of(settings).grid),
            loaded.block_size.value_or(1)};
  }
  const auto given = settings.find<std::vector<std::int64_t>>("matrix.block_size");
  return read_mesh(*workplace.comm, *path, loaded.system.matrix.partition.total(),
                   given ? static_cast<int>(given->front()) : loaded.block_size, *workplace.log);
}

template <class T>
void add_near_nullspace(const Workplace& workplace, LoadedSystem<T>& loaded) {
  const Communicator& comm = *workplace.comm;
  const Settings& settings = *workplace.settings;
  const Partition& rows = loaded.system.matrix.partition;
  if (const auto path = settings.input("matrix.near_nullspace")) {
    loaded.system.near_nullspace = read_near_nullspace(comm, *path, rows, *workplace.log);
  } else if (settings.has("matrix.coordinates")) {
    const Mesh mesh = mesh_of(workplace, loaded);
    require_block_size(settings, mesh.unknowns);
    loaded.system.near_nullspace = near_nullspace_of(comm, mesh, rows, *workplace.log);
    loaded.block_size = static_cast<int>(mesh.unknowns);
  }
}

template <class T>
void resolve_block_size(const Workplace& workplace, const LoadedSystem<T>& loaded) {
  Settings& settings = *workplace.settings;
  if (settings.has("matrix.block_size")) return;
  const int side = loaded.block_size ? *loaded.block_size
                                     : find_block_size(*workplace.comm, loaded.system.matrix);
  if (side > 1) {
    settings.resolve("matrix.block_size", std::vector<std::int64_t>{side, side});
  } else if (settings.is("matrix.format", "bcsr") ||
             settings.is("solver.preconditioner", "point-block-jacobi")) {
    workplace.log->note(
        "the matrix shows no blocks, so each entry is one; matrix.block_size sets a size");
  }
}

template <class T>
SystemSize checked_size(const Workplace& workplace) {
  const Settings& settings = *workplace.settings;
  // A model that needs no file is not built, since it may be meant for a larger machine.
  if (std::ranges::none_of(all_keys(),
                           [&](const Key& key) { return settings.input(key.name).has_value(); })) {
    return model_size<T>(settings);
  }
  const PreparedSystem<T> prepared = prepare_system<T>(workplace);
  return loaded_size(prepared.facts, prepared.system);
}

}  // namespace

bool needs_complex(const Workplace& workplace) {
  const Settings& settings = *workplace.settings;
  for (const Key& key : all_keys()) require_input(*workplace.comm, settings, key.name);
  const bool complex = holds_complex_values(*workplace.comm, source_of(settings));
  if (complex && settings.is("matrix.precision", "single")) {
    throw settings.error("matrix.precision",
                         "the system is complex, which needs matrix.precision = \"double\"");
  }
  return complex;
}

template <class T>
PreparedSystem<T> prepare_system(const Workplace& workplace) {
  const Communicator& comm = *workplace.comm;
  const Settings& settings = *workplace.settings;
  Log& log = *workplace.log;
  if (settings.has("matrix.grid")) require_memory_for(workplace, model_size<T>(settings));
  SystemSource source = source_of(settings);
  source.admit = [&](const Outline& file) { require_memory_for(workplace, stated_size<T>(file)); };
  LoadedSystem<T> loaded = load_system<T>(comm, source, log);
  std::optional<Dynamics<T>> dynamics;
  if (evolves(settings)) {
    const auto [theta, dt] = step_options_of(settings);
    dynamics = Dynamics<T>{std::move(loaded.system.matrix), std::move(loaded.mass)};
    loaded.system.matrix = dynamics->combined(comm, theta * dt);
  }
  const MatrixFacts facts = examine(comm, loaded.system.matrix);
  check_limits(settings, facts.rows, facts.nonzeros, comm.size());
  check_solver_suits(facts, settings, log);
  add_near_nullspace(workplace, loaded);
  resolve_block_size(workplace, loaded);

  std::string rhs = settings.get<std::string>("matrix.rhs");
  if (rhs == "auto") {
    const char* const built = dynamics ? "zeros" : "ones";
    rhs = loaded.rhs_is_stored ? "stored" : built;
    if (rhs == "ones") log.note("no right-hand side is given, so b is all ones");
  }
  return {std::move(loaded.system), facts, rhs, std::move(dynamics)};
}

template <class T>
RowOrder place_system(const Workplace& workplace, PreparedSystem<T>& prepared) {
  Settings& settings = *workplace.settings;
  require_memory_for(workplace, loaded_size(prepared.facts, prepared.system));
  workplace.machine->open_queue(prepared.facts.nonzeros * prepared.system.rhs.width <
                                tiny_nonzeros);
  const auto companions =
      prepared.dynamics ? prepared.dynamics->matrices() : std::vector<MatrixRows<T>*>();
  RowOrder order = distribute(*workplace.comm, prepared.system, partition_options_of(settings),
                              *workplace.log, companions);
  settings.resolve("matrix.partition", order.by_graph() ? "graph" : "rows");
  return order;
}

SolverOptions solver_options_for(const Workplace& workplace) {
  SolverOptions options = solver_options_of(*workplace.settings);
  options.direct_memory = direct_memory_share * workplace.machine->root_memory();
  return options;
}

Forecast forecast_solve(const Workplace& workplace, int ranks) {
  const Settings& settings = *workplace.settings;
  const SystemSize size =
      with_scalar_of(workplace, [&]<class T>() { return checked_size<T>(workplace); });
  check_limits(settings, whole(size.rows), whole(size.nonzeros), ranks);
  // One more checkpoint is there than is kept.
  const double checkpoints = static_cast<double>(settings.get<std::int64_t>("checkpoint.keep")) + 1;
  const double vector_bytes = size.vectors * size.rows * size.scalar_bytes;
  Forecast forecast{{fmt::format("{}, {}, {}", counted(whole(size.rows), "row"),
                                 counted(whole(size.nonzeros), "nonzero"),
                                 counted(whole(size.vectors), "right-hand side"))},
                    solve_memory(settings, size, ranks),
                    (1 + carried_vectors(settings, size) * checkpoints) * vector_bytes,
                    matrix_size_key(settings)};
  if (evolves(settings)) {
    const TimeOptions times = time_options_of(settings);
    forecast.lines.push_back(fmt::format("{}, {}", counted(times.steps(), "step"),
                                         counted(times.outputs(), "state file")));
    // State files are in double precision, and a checkpoint has three vectors.
    const double state_bytes = size.vectors * size.rows * std::max(size.scalar_bytes, 8.0);
    forecast.disk =
        static_cast<double>(times.outputs()) * state_bytes + 3 * checkpoints * vector_bytes;
  }
  return forecast;
}

#define SPARSEC_INSTANTIATE(T)                                 \
  template PreparedSystem<T> prepare_system(const Workplace&); \
  template RowOrder place_system(const Workplace&, PreparedSystem<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
