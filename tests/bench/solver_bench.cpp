#include "core/stopwatch.hpp"
#include "sparse/models/model.hpp"
#include "sparse/solver/solver.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

/// Iterations 9 to 128 of a real solve of the Poisson model, with the residual history, the
/// restarts and the audit that they bring.
void iteration(benchmark::State& state, Worker worker, const SolverChoice& choice, int sweeps = 0) {
  const auto queue = open_queue(state, worker);
  if (!queue) return;
  const GlobalIndex side = state.range(0);
  const auto rows = model_matrix<double>(world(), {"poisson", {side, side, side}});
  const auto filled = [&](double value) {
    return DenseRows<double>{1, std::vector(rows.size(), value)};
  };
  const MatrixFacts facts = examine(world(), rows);
  Log silent;
  constexpr int warm_up = 8;
  constexpr int last = Attempt<double>::audit_interval;

  while (state.KeepRunning()) {
    Solver<double> solver(world(), *queue, silent, {rows, filled(1), filled(0)}, facts,
                          {0, rows.size()}, {.choice = choice, .tolerance = {0}, .sweeps = sweeps});
    solver.start();
    solver.advance(warm_up);
    solver.settle();
    const Stopwatch stopwatch;
    while (solver.iteration() < last && solver.status() == SolverStatus::running)
      solver.advance(last);
    queue->wait();
    state.SetIterationTime(stopwatch.seconds());
    if (solver.iteration() != last) state.SkipWithError("the solve ended too soon");
  }
  report_each(state, "iteration", last - warm_up);
}

void on_the_cpu(Family* family) {
  family->ArgName("side")->Arg(100)->UseManualTime()->Iterations(3)->Unit(benchmark::kMillisecond);
}

void on_the_gpu(Family* family) {
  family->ArgName("side")->Arg(64)->Arg(256)->UseManualTime()->Iterations(1)->Unit(
      benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(iteration, cpu_cg, Worker::cpu, {"cg", "jacobi"})->Apply(on_the_cpu);
BENCHMARK_CAPTURE(iteration, cpu_minres, Worker::cpu, {"minres", "jacobi"})->Apply(on_the_cpu);
BENCHMARK_CAPTURE(iteration, cpu_bicgstab, Worker::cpu, {"bicgstab", "jacobi"})->Apply(on_the_cpu);
BENCHMARK_CAPTURE(iteration, cpu_gmres, Worker::cpu, {"gmres", "jacobi"})->Apply(on_the_cpu);
BENCHMARK_CAPTURE(iteration, cpu_cg_ilu0, Worker::cpu, {"cg", "ilu0"})->Apply(on_the_cpu);
BENCHMARK_CAPTURE(iteration, cpu_cg_sweeps, Worker::cpu, {"cg", "ilu0"}, 2)->Apply(on_the_cpu);
BENCHMARK_CAPTURE(iteration, cuda_cg, Worker::cuda, {"cg", "jacobi"})->Apply(on_the_gpu);
BENCHMARK_CAPTURE(iteration, cuda_minres, Worker::cuda, {"minres", "jacobi"})->Apply(on_the_gpu);
BENCHMARK_CAPTURE(iteration, cuda_bicgstab, Worker::cuda, {"bicgstab", "jacobi"})
    ->Apply(on_the_gpu);
BENCHMARK_CAPTURE(iteration, cuda_gmres, Worker::cuda, {"gmres", "jacobi"})->Apply(on_the_gpu);
BENCHMARK_CAPTURE(iteration, cuda_cg_ilu0, Worker::cuda, {"cg", "ilu0"})->Apply(on_the_gpu);
BENCHMARK_CAPTURE(iteration, cuda_cg_sweeps, Worker::cuda, {"cg", "ilu0"}, 2)->Apply(on_the_gpu);
BENCHMARK_CAPTURE(iteration, opencl_cg, Worker::opencl, {"cg", "jacobi"})->Apply(on_the_gpu);
BENCHMARK_CAPTURE(iteration, opencl_minres, Worker::opencl, {"minres", "jacobi"})
    ->Apply(on_the_gpu);
BENCHMARK_CAPTURE(iteration, opencl_bicgstab, Worker::opencl, {"bicgstab", "jacobi"})
    ->Apply(on_the_gpu);
BENCHMARK_CAPTURE(iteration, opencl_gmres, Worker::opencl, {"gmres", "jacobi"})->Apply(on_the_gpu);

}  // namespace
}  // namespace sparsec::bench
