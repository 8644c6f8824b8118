#include "core/stopwatch.hpp"
#include "sparse/files/load_system.hpp"
#include "sparse/krylov/cg.hpp"
#include "sparse/preconditioners/jacobi.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

void csr_product(benchmark::State& state, Worker worker) {
  const auto queue = open_queue(state, worker);
  if (!queue) return;
  const auto rows = random_stencil(state.range(0), static_cast<int>(state.range(1)));
  CsrMatrix<double> matrix(world(), *queue, rows);
  Buffer<double> x;
  queue->assign(x, std::span(rows.values).first(rows.size()));
  Buffer<double> y(rows.size());
  const auto multiply = [&] {
    for (int k = 0; k < batch; ++k) matrix.multiply(x, y);
    queue->wait();
  };
  multiply();
  while (state.KeepRunning()) multiply();
  report_each(state, "product", batch);
  const std::size_t bytes = 12 * rows.values.size() + 20 * rows.size();
  state.SetBytesProcessed(state.iterations() * batch * static_cast<std::int64_t>(bytes));
}

/// Iterations 9 to 128 of a real solve, with the residual history and the audit that they bring.
void jacobi_cg(benchmark::State& state, Worker worker) {
  const auto queue = open_queue(state, worker);
  if (!queue) return;
  const GlobalIndex side = state.range(0);
  Log silent;
  const auto system =
      load_system<double>(world(), {Model{"poisson", {side, side, side}}}, silent).system;
  CsrMatrix<double> matrix(world(), *queue, system.matrix);
  constexpr int warm_up = 8;
  constexpr int iterations = ConjugateGradient<double>::audit_interval - warm_up;

  while (state.KeepRunning()) {
    Referee<double> referee(world(), *queue, matrix, system, {.relative = 0});
    ConjugateGradient<double> cg(world(), *queue, matrix, referee,
                                 referee.initial_guess(system.initial.values),
                                 inverse_diagonal(system.matrix));
    cg.advance(warm_up);
    queue->wait();
    const Stopwatch stopwatch;
    const auto done = std::ssize(cg.advance(iterations));
    queue->wait();
    state.SetIterationTime(stopwatch.seconds());
    if (done != iterations) state.SkipWithError("the solve ended too soon");
  }
  report_each(state, "iteration", iterations);
}

void stencils(benchmark::internal::Benchmark* family) {
  family->ArgNames({"side", "points"})->UseRealTime()->Unit(benchmark::kMillisecond);
}

void cubes(benchmark::internal::Benchmark* family) {
  family->ArgName("side")->UseManualTime()->Iterations(5)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(csr_product, cpu, Worker::cpu)->Args({160, 7})->Args({100, 27})->Apply(stencils);
BENCHMARK_CAPTURE(csr_product, cuda, Worker::cuda)
    ->Args({256, 7})
    ->Args({160, 27})
    ->Apply(stencils);
BENCHMARK_CAPTURE(jacobi_cg, cpu, Worker::cpu)->Arg(100)->Apply(cubes);
BENCHMARK_CAPTURE(jacobi_cg, cuda, Worker::cuda)->Arg(64)->Arg(256)->Apply(cubes);

}  // namespace
}  // namespace sparsec::bench
