#include "driver/jobs/solve_options.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"

namespace sparsec {
namespace {

struct SystemSize {
  double rows;
  double nonzeros;
};

Grid grid_of(const Settings& settings) {
  const auto& sides = settings.get<std::vector<std::int64_t>>("matrix.grid");
  return {sides[0], sides[1], sides[2]};
}

/// In doubles, which a wild grid cannot overflow.
SystemSize model_size(const Settings& settings) {
  double rows = 1;
  double neighbours = 0;
  for (const GlobalIndex side : grid_of(settings)) {
    rows *= static_cast<double>(side);
    neighbours += 2 - 2 / static_cast<double>(side);
  }
  return {rows, rows * (1 + neighbours)};
}

double scalar_bytes(const Settings& settings) {
  return settings.is("matrix.precision", "single") ? sizeof(float) : sizeof(double);
}

/// The peak, when the matrix is there both as it was read and as it is used.
double memory_per_rank(const Settings& settings, SystemSize size, int ranks) {
  const double per_entry = settings.has("matrix.file") ? 48 : 12 + 2 * scalar_bytes(settings);
  return (size.nonzeros * per_entry + size.rows * (12 + 12 * scalar_bytes(settings))) / ranks;
}

SystemSource source_of(const Settings& settings) {
  SystemSource source{.initial = settings.input("matrix.initial")};
  if (const auto file = settings.input("matrix.file")) {
    source.matrix = *file;
  } else {
    source.matrix = Model{"poisson", grid_of(settings)};
  }
  if (const auto file = settings.input("matrix.rhs")) source.rhs = *file;
  if (settings.is("matrix.rhs", "row-sums")) source.rhs = BuiltRhs::row_sums;
  return source;
}

void suit_solver_to(const MatrixFacts& facts, Settings& settings, Log& log) {
  if (facts.triangular) {
    throw input_error(
        "{}:1: the matrix is triangular, and CG needs a symmetric one. If the file holds one "
        "triangle of a symmetric matrix, its banner should say \"symmetric\"",
        settings.get<std::string>("matrix.file"));
  }
  if (!facts.symmetric()) {
    log.note("the matrix is not symmetric (|A - A^T| / |A| is about {:.0e}), so CG may well fail",
             facts.asymmetry);
  }
  if (facts.zero_diagonal && settings.is("solver.preconditioner", "jacobi")) {
    throw settings.error("solver.preconditioner",
                         "Jacobi divides by the diagonal, which is zero in row {}; try "
                         "solver.preconditioner = \"none\"",
                         *facts.zero_diagonal + 1);
  }
  if (!settings.is("solver.preconditioner", "auto")) return;
  settings.resolve("solver.preconditioner", facts.zero_diagonal ? "none" : "jacobi");
  if (facts.zero_diagonal) {
    log.note("using no preconditioner, since the diagonal is zero in row {}",
             *facts.zero_diagonal + 1);
  }
}

}  // namespace

void complete_solve_settings(Settings& settings, Log& log) {
  using enum Key::Scope;
  if (settings.has("matrix.file")) {
    settings.complete(std::array{all, matrix}, "a solve of matrix.file");
  } else {
    settings.require("matrix.model", "give it, or matrix.file");
    settings.require("matrix.grid", "give the model's size, like [64, 64, 64]");
    settings.complete(std::array{all, matrix, matrix_model}, "a solve");
  }
  if (settings.is("matrix.rhs", "auto")) {
    log.note("no right-hand side is given, so b is all ones");
    settings.resolve("matrix.rhs", "ones");
  }
  settings.resolve("matrix.format", "csr");
  settings.resolve("matrix.partition", "rows");
  settings.resolve("solver.method", "cg");
  if (!settings.has("solver.rtol")) {
    settings.resolve("solver.rtol", settings.is("matrix.precision", "single") ? 1e-5 : 1e-8);
  }
}

Tolerance tolerance_of(const Settings& settings) {
  return {settings.get<double>("solver.rtol"), settings.get<double>("solver.atol"),
          settings.is("solver.norm", "both")};
}

template <class T>
LinearSystem<T> prepare_system(const Workplace& workplace) {
  const Communicator& comm = *workplace.comm;
  Settings& settings = *workplace.settings;
  for (const char* key : {"matrix.file", "matrix.rhs", "matrix.initial"}) {
    require_input(comm, settings, key);
  }
  if (settings.has("matrix.grid")) {
    workplace.machine->require_memory(memory_per_rank(settings, model_size(settings), comm.size()),
                                      "matrix.grid");
  }
  LinearSystem<T> system = load_system<T>(comm, source_of(settings), *workplace.log).system;
  suit_solver_to(examine(comm, system.matrix), settings, *workplace.log);
  return system;
}

Forecast forecast_solve(const Workplace& workplace, int ranks) {
  Settings& settings = *workplace.settings;
  SystemSize size{};
  // A model that needs no file is not built, since it may be meant for a larger machine.
  if (settings.has("matrix.grid") && !settings.input("matrix.rhs") &&
      !settings.has("matrix.initial")) {
    size = model_size(settings);
    suit_solver_to({}, settings, *workplace.log);
  } else {
    const MatrixFacts facts = examine(*workplace.comm, prepare_system<double>(workplace).matrix);
    size = {static_cast<double>(facts.rows), static_cast<double>(facts.nonzeros)};
  }
  // The solution, and four vectors in each checkpoint, of which one more is there than is kept.
  const double vectors =
      1 + 4 * (static_cast<double>(settings.get<std::int64_t>("checkpoint.keep")) + 1);
  const auto whole = [](double count) { return std::llround(std::min(count, 9e18)); };
  return {{fmt::format("{}, {}", counted(whole(size.rows), "row"),
                       counted(whole(size.nonzeros), "nonzero"))},
          memory_per_rank(settings, size, ranks),
          vectors * size.rows * scalar_bytes(settings),
          settings.has("matrix.grid") ? "matrix.grid" : "matrix.file"};
}

template LinearSystem<float> prepare_system(const Workplace&);
template LinearSystem<double> prepare_system(const Workplace&);

}  // namespace sparsec
