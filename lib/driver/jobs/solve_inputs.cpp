#include "driver/jobs/solve_inputs.hpp"

#include "driver/jobs/system_size.hpp"
#include "driver/jobs/time_options.hpp"
#include "sparse/files/near_nullspace.hpp"
#include "sparse/preconditioners/preconditioner.hpp"

namespace sparsec {
namespace {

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
                         preconditioner, *facts.zero_diagonal + 1);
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
  if (settings.has("matrix.grid")) require_memory_for(workplace, model_size(settings, sizeof(T)));
  SystemSource source = source_of(settings);
  source.admit = [&](const Outline& file) {
    require_memory_for(workplace, stated_size(file, sizeof(T)));
  };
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

#define SPARSEC_INSTANTIATE(T)                                 \
  template PreparedSystem<T> prepare_system(const Workplace&); \
  template RowOrder place_system(const Workplace&, PreparedSystem<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
