#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "app/commands.hpp"
#include "app/version.hpp"
#include "comm/session.hpp"
#include "driver/stop_conditions.hpp"
#include "sparse/krylov/method.hpp"
#include "sparse/preconditioners/preconditioner.hpp"

namespace sparsec {
namespace {

void add_overrides(CLI::App& command, std::vector<std::string>& overrides) {
  command.add_option("--set", overrides, "Override a setting; may be repeated")
      ->type_name("TABLE.KEY=VALUE")
      ->allow_extra_args(false);
}

CLI::App* add_run(CLI::App& app, RunFlags& flags) {
  CLI::App* run = app.add_subcommand("run", "Run a config, or resume it where it stopped");
  run->add_option("config", flags.config, "A TOML file")->required();
  add_overrides(*run, flags.overrides);
  run->add_option("-o,--output", flags.output, "The output folder")->type_name("DIR");
  run->add_flag("--fresh", flags.fresh, "Move earlier results into previous-<n>/ and start anew");
  return run;
}

CLI::App* add_solve(CLI::App& app, SolveFlags& flags) {
  CLI::App* solve = app.add_subcommand("solve", "Solve A x = b, with no config or folder");
  solve->add_option("matrix", flags.matrix, "A Matrix Market, Harwell-Boeing, PETSc or HDF5 file")
      ->required();
  solve->add_option("--rhs", flags.rhs,
                    "b: a file, ones or row-sums; by default the matrix file's, or ones");
  solve->add_option("--initial", flags.initial, "A first guess at x")->type_name("FILE");
  solve->add_option("-o,--output", flags.output, "Where to save x: .mtx, .hdf5 or plain numbers")
      ->type_name("FILE");
  solve->add_option("--method", flags.method,
                    fmt::format("auto, {}", fmt::join(method_names(), ", ")));
  solve->add_option("--preconditioner", flags.preconditioner,
                    fmt::format("auto, {}", fmt::join(preconditioner_names(), ", ")));
  solve->add_option("--rtol", flags.rtol, "The relative residual to reach; 1e-8 by default")
      ->type_name("NUMBER");
  add_overrides(*solve, flags.overrides);
  solve->add_flag("--json", flags.json, "Print only the summary, as JSON, to stdout");
  return solve;
}

CLI::App* add_check(CLI::App& app, CheckFlags& flags) {
  CLI::App* check = app.add_subcommand("check", "Check a config and its inputs without running it");
  check->add_option("config", flags.config, "A TOML file")->required();
  add_overrides(*check, flags.overrides);
  check->add_option("--ranks", flags.ranks, "Estimate the memory for this many ranks")
      ->check(CLI::Range(1, 1 << 24));
  return check;
}

CLI::App* add_convert(CLI::App& app, ConvertFlags& flags) {
  CLI::App* convert =
      app.add_subcommand("convert", "Write particles, a matrix or vectors in another format");
  convert->add_option("in", flags.from, "A file in any format that sparsec reads")->required();
  convert
      ->add_option(
          "out", flags.to,
          "Particles: .hdf5, .tipsy, .txt or .csv. Else .mtx, .mtx.gz, .h5, .petsc, .rb or .txt")
      ->required();
  convert
      ->add_option("--to", flags.format,
                   "Particles: gadget-hdf5, tipsy, table or csv. "
                   "Else matrix-market, hdf5, petsc, rutherford-boeing or numbers")
      ->type_name("FORMAT");
  convert->add_flag("--force", flags.force, "Replace the output if it exists");
  return convert;
}

ExitCode dispatch(const Communicator& world, int argc, char** argv) {
  CLI::App app("Gravitational N-body simulation and sparse linear solves, on CPUs and GPUs.",
               "sparsec");
  app.set_version_flag("--version", describe_build);
  app.require_subcommand(0, 1);
  RunFlags run_flags;
  SolveFlags solve_flags;
  CheckFlags check_flags;
  ConvertFlags convert_flags;
  std::optional<std::string> file;
  const CLI::App* run = add_run(app, run_flags);
  const CLI::App* solve = add_solve(app, solve_flags);
  const CLI::App* check = add_check(app, check_flags);
  const CLI::App* convert = add_convert(app, convert_flags);
  CLI::App* info =
      app.add_subcommand("info", "Show the ranks' cores and GPUs, or what a file holds");
  info->add_option("file", file, "A matrix, vectors, a particle table, snapshot or checkpoint");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (world.is_root()) app.exit(request);
    return ExitCode::complete;
  } catch (const CLI::ParseError& error) {
    if (argc > 1 && std::string_view(argv[1]).ends_with(".toml")) {
      throw input_error("name a command before the config, as in: sparsec run {}", argv[1]);
    }
    throw input_error("{}; see sparsec --help", error.what());
  }

  if (run->parsed()) return run_command(world, run_flags);
  if (solve->parsed()) return solve_command(world, solve_flags);
  if (check->parsed()) return check_command(world, check_flags);
  if (convert->parsed()) return convert_command(world, convert_flags);
  if (info->parsed()) return info_command(world, file);
  throw input_error("name a command: run, solve, check, info or convert; see sparsec --help");
}

}  // namespace
}  // namespace sparsec

int main(int argc, char** argv) {
  sparsec::guard_against_signals();
  return sparsec::run_with_mpi(
      [&](const sparsec::Communicator& world) { return sparsec::dispatch(world, argc, argv); });
}
