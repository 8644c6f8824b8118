#include "driver/jobs/solve_options.hpp"

#include <array>
#include <numeric>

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

void check_solver(const Settings& settings) {
  const bool has_preconditioner = !settings.is("solver.preconditioner", "auto") &&
                                  !settings.is("solver.preconditioner", "none");
  if (settings.is("solver.method", "direct") && has_preconditioner) {
    throw settings.error("solver.preconditioner",
                         "a direct solve takes no preconditioner; leave it out");
  }
  const auto [rows, columns] = block_of(settings);
  if (settings.is("solver.preconditioner", "point-block-jacobi") && rows != columns) {
    throw settings.error("matrix.block_size",
                         "point-block-jacobi needs square blocks; give one count");
  }
  for (const auto& [key, most] : {std::pair{"solver.restart", 4096}, {"solver.sweeps", 100}}) {
    if (settings.get<std::int64_t>(key) > most)
      throw settings.error(key, "{} must be at most {}", key, most);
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
    complete_model(settings);
    if (settings.is("matrix.rhs", "auto")) {
      log.note("no right-hand side is given, so b is all ones");
      settings.resolve("matrix.rhs", "ones");
    }
  }
  check_solver(settings);
  if (!settings.has("solver.rtol")) {
    settings.resolve("solver.rtol", settings.is("matrix.precision", "single") ? 1e-5 : 1e-8);
  }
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
  SystemSource source{.initial = settings.input("matrix.initial")};
  if (const auto file = settings.input("matrix.file")) {
    source.matrix = *file;
  } else {
    source.matrix = matrix_model_of(settings);
  }
  if (const auto file = settings.input("matrix.rhs")) source.rhs = *file;
  if (settings.is("matrix.rhs", "ones")) source.rhs = BuiltRhs::ones;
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
          .format = {settings.get<std::string>("matrix.format"), block_of(settings)}};
}

PartitionOptions partition_options_of(const Settings& settings) {
  const auto [rows, columns] = block_of(settings);
  PartitionOptions options{.block_size = static_cast<int>(std::lcm(rows, columns))};
  if (settings.is("matrix.partition", "rows")) options.method = PartitionOptions::Method::rows;
  if (settings.is("matrix.partition", "graph")) options.method = PartitionOptions::Method::graph;
  return options;
}

}  // namespace sparsec
