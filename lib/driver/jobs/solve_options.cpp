#include "driver/jobs/solve_options.hpp"

#include <array>
#include <numeric>

#include "core/text.hpp"
#include "driver/jobs/time_options.hpp"
#include "sparse/files/vector_writer.hpp"

namespace sparsec {
namespace {

struct ModelParameter {
  std::string_view key;
  std::string_view model;
  double Model::* member;
};

constexpr auto model_parameters = std::to_array<ModelParameter>({
    {"matrix.anisotropy", "anisotropic", &Model::anisotropy},
    {"matrix.peclet", "convection", &Model::peclet},
    {"matrix.poisson_ratio", "elasticity", &Model::poisson_ratio},
    {"matrix.wavenumber", "helmholtz", &Model::wavenumber},
    {"matrix.damping", "helmholtz", &Model::damping},
});

void complete_model(Settings& settings) {
  for (const auto& [key, model, member] : model_parameters) {
    if (!settings.is("matrix.model", model)) {
      if (settings.has(key)) throw settings.error(key, "{} is only for the model {}", key, model);
    } else if (!settings.has(key)) {
      settings.resolve(key, Model{}.*member);
    }
  }
  const double ratio = settings.find<double>("matrix.poisson_ratio").value_or(0);
  if (ratio <= -1 || ratio >= 0.5) {
    throw settings.error("matrix.poisson_ratio",
                         "matrix.poisson_ratio must lie between -1 and 0.5");
  }
}

kernels::BlockShape block_of(const Settings& settings) {
  const auto sides = settings.find<std::vector<std::int64_t>>("matrix.block_size");
  if (!sides) return {};
  return {static_cast<unsigned>(sides->front()), static_cast<unsigned>(sides->back())};
}

void complete_amg(Settings& settings) {
  const AmgOptions usual;
  settings.resolve_if_absent("solver.amg.strength", usual.strength);
  settings.resolve_if_absent("solver.amg.degree", std::int64_t{usual.degree});
  settings.resolve_if_absent("solver.amg.precision", usual.single ? "auto" : "double");
  if (const double strength = settings.get<double>("solver.amg.strength");
      strength < 0 || strength > 1) {
    throw settings.error("solver.amg.strength", "solver.amg.strength must be from 0 to 1");
  }
}

void check_coordinates(const Settings& settings) {
  if (settings.has("matrix.coordinates") && settings.has("matrix.near_nullspace")) {
    throw settings.error("matrix.near_nullspace",
                         "give matrix.coordinates or matrix.near_nullspace, but not both");
  }
  if (!settings.is("matrix.coordinates", "grid")) return;
  if (settings.has("matrix.file")) {
    throw settings.error("matrix.coordinates",
                         "only a model has a grid; name a file with the nodes' coordinates");
  }
  require_block_size(settings, outline_of(matrix_model_of(settings)).block_size);
}

void check_solver(const Settings& settings) {
  const bool has_preconditioner = !settings.is("solver.preconditioner", "auto") &&
                                  !settings.is("solver.preconditioner", "none");
  if (settings.is("solver.method", "direct") && has_preconditioner) {
    throw settings.error("solver.preconditioner",
                         "a direct solve takes no preconditioner; leave it out");
  }
  const auto [rows, columns] = block_of(settings);
  for (const char* name : {"point-block-jacobi", "amg"}) {
    if (settings.is("solver.preconditioner", name) && rows != columns)
      throw settings.error("matrix.block_size", "{} needs square blocks; give one count", name);
  }
  for (const auto& [key, most] : {std::pair{"solver.restart", longest_restart},
                                  {"solver.sweeps", 100},
                                  {"solver.amg.degree", 8}}) {
    if (settings.get<std::int64_t>(key) > most)
      throw settings.error(key, "{} must be at most {}", key, most);
  }
}

void complete_matrix_settings(Settings& settings, std::vector<Key::Scope> scopes,
                              std::string_view owner) {
  using enum Key::Scope;
  scopes.insert(scopes.end(), {all, matrix});
  if (settings.has("matrix.file")) {
    settings.complete(scopes, fmt::format("{} of matrix.file", owner));
    if (settings.is("matrix.initial", "sine"))
      throw settings.error("matrix.initial", "only a model has a sine mode; name a file");
  } else {
    settings.require("matrix.model", "give it, or matrix.file");
    settings.require("matrix.grid", "give the model's size, like [64, 64, 64]");
    scopes.push_back(matrix_model);
    settings.complete(scopes, owner);
    complete_model(settings);
  }
  complete_amg(settings);
  check_coordinates(settings);
  check_solver(settings);
  settings.resolve_if_absent("solver.rtol", usual_rtol(settings.is("matrix.precision", "single")));
}

}  // namespace

void complete_solve_settings(const Communicator& /*comm*/, Settings& settings, Log& log) {
  complete_matrix_settings(settings, {}, "a solve");
  if (settings.has("matrix.model") && settings.is("matrix.rhs", "auto")) {
    log.note("no right-hand side is given, so b is all ones");
    settings.resolve("matrix.rhs", "ones");
  }
}

void complete_stepping_settings(const Communicator& /*comm*/, Settings& settings, Log& /*log*/) {
  if (const auto initial = settings.input("matrix.initial")) {
    if (const auto time = time_of_state(*initial)) settings.resolve_if_absent("time.start", *time);
  }
  complete_matrix_settings(settings, {Key::Scope::timed, Key::Scope::stepping}, "time stepping");
  if (settings.has("matrix.model") && settings.is("matrix.rhs", "auto"))
    settings.resolve("matrix.rhs", "zeros");
  complete_time_settings(settings,
                         std::to_array<std::string_view>({"backward-euler", "crank-nicolson"}));
}

StepOptions step_options_of(const Settings& settings) {
  return {settings.is("time.integrator", "crank-nicolson") ? 0.5 : 1, time_options_of(settings).dt};
}

void require_block_size(const Settings& settings, GlobalIndex unknowns) {
  const auto [rows, columns] = block_of(settings);
  if (!settings.has("matrix.block_size") || (rows == unknowns && columns == unknowns)) return;
  throw settings.error("matrix.block_size",
                       "matrix.block_size is {}, but the coordinates in {} give {} per node",
                       settings.spelled("matrix.block_size"),
                       settings.spelled("matrix.coordinates"), counted(unknowns, "unknown"));
}

Model matrix_model_of(const Settings& settings) {
  const auto& sides = settings.get<std::vector<std::int64_t>>("matrix.grid");
  Model model{settings.get<std::string>("matrix.model"), {sides[0], sides[1], sides[2]}};
  for (const ModelParameter& parameter : model_parameters) {
    model.*parameter.member =
        settings.find<double>(parameter.key).value_or(model.*parameter.member);
  }
  return model;
}

SystemSource source_of(const Settings& settings) {
  SystemSource source{.initial = settings.input("matrix.initial"),
                      .starts_as_sine = settings.is("matrix.initial", "sine"),
                      .evolves = evolves(settings),
                      .mass = settings.input("matrix.mass_matrix")};
  if (source.evolves) source.rhs = BuiltRhs::stored_or_zeros;
  if (const auto file = settings.input("matrix.file")) {
    source.matrix = *file;
  } else {
    source.matrix = matrix_model_of(settings);
  }
  if (const auto file = settings.input("matrix.rhs")) source.rhs = *file;
  if (settings.is("matrix.rhs", "ones")) source.rhs = BuiltRhs::ones;
  if (settings.is("matrix.rhs", "zeros")) source.rhs = BuiltRhs::zeros;
  if (settings.is("matrix.rhs", "row-sums")) source.rhs = BuiltRhs::row_sums;
  return source;
}

SolverOptions solver_options_of(const Settings& settings) {
  return {.choice = {settings.get<std::string>("solver.method"),
                     settings.get<std::string>("solver.preconditioner")},
          .tolerance = {settings.get<double>("solver.rtol"), settings.get<double>("solver.atol"),
                        settings.is("solver.norm", "both")},
          .max_iterations = settings.get<std::int64_t>("solver.max_iterations"),
          .restart = settings.get<std::int64_t>("solver.restart"),
          .sweeps = static_cast<int>(settings.get<std::int64_t>("solver.sweeps")),
          .may_scale = settings.is("solver.scaling", "auto"),
          .format = {settings.get<std::string>("matrix.format"), block_of(settings)},
          .amg = {.strength = settings.get<double>("solver.amg.strength"),
                  .degree = static_cast<int>(settings.get<std::int64_t>("solver.amg.degree")),
                  .single = settings.is("solver.amg.precision", "auto")}};
}

PartitionOptions partition_options_of(const Settings& settings) {
  const auto [rows, columns] = block_of(settings);
  PartitionOptions options{.block_size = static_cast<int>(std::lcm(rows, columns))};
  if (settings.is("matrix.partition", "rows")) options.method = PartitionOptions::Method::rows;
  if (settings.is("matrix.partition", "graph")) options.method = PartitionOptions::Method::graph;
  return options;
}

}  // namespace sparsec
