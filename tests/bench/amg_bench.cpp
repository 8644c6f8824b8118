#include "core/stopwatch.hpp"
#include "sparse/models/model.hpp"
#include "sparse/solver/solver.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

/// A whole solve with multigrid, with b = 1. The time runs from compressed rows in the worker's
/// memory to a recomputed residual of 1e-8, and each solve starts with an empty pool. The work on
/// the host before that, upload included, is reported as `host`.
void multigrid(benchmark::State& state, Worker worker, const std::string& model) {
  const GlobalIndex side = state.range(0);
  while (state.KeepRunning()) {
    const auto queue = open_queue(state, worker);
    if (!queue) return;
    auto rows = model_matrix<double>(world(), {model, {side, side, side}});
    const std::size_t size = rows.size();
    const MatrixFacts facts = examine(world(), rows);
    LinearSystem<double> system{
        std::move(rows), {1, std::vector(size, 1.0)}, {1, std::vector(size, 0.0)}};
    Log silent;

    const Stopwatch whole;
    Solver<double> solver(world(), *queue, silent, std::move(system), facts, {0, size},
                          {.choice = {"cg", "amg"}});
    queue->wait();
    const Stopwatch from_rows;
    solver.start();
    while (solver.status() == SolverStatus::running) solver.advance(100);
    queue->wait();

    const auto [format, preconditioner] = solver.seconds();
    const double seconds = format + from_rows.seconds();
    state.SetIterationTime(seconds);
    state.counters["host"] = whole.seconds() - seconds;
    state.counters["setup"] = format + preconditioner;
    state.counters["solve"] = seconds - format - preconditioner;
    state.counters["steps"] = static_cast<double>(solver.iteration());
    const Memory memory = worker == Worker::cuda ? Memory::device : Memory::host;
    state.counters["GiB"] = static_cast<double>(queue->pool().peak_bytes(memory)) / 0x1p30;
    if (solver.status() != SolverStatus::converged) state.SkipWithError("it did not converge");
  }
}

void once(Family* family) {
  family->ArgName("side")->UseManualTime()->Iterations(1)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(multigrid, cpu_poisson, Worker::cpu, "poisson")->Apply(once)->Arg(100)->Arg(256);
BENCHMARK_CAPTURE(multigrid, cuda_poisson, Worker::cuda, "poisson")
    ->Apply(once)
    ->RangeMultiplier(2)
    ->Range(32, 512);
BENCHMARK_CAPTURE(multigrid, cuda_poisson27, Worker::cuda, "poisson27")->Apply(once)->Arg(160);
BENCHMARK_CAPTURE(multigrid, cuda_anisotropic, Worker::cuda, "anisotropic")->Apply(once)->Arg(256);

}  // namespace
}  // namespace sparsec::bench
