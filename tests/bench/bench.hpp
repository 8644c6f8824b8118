// What the benchmarks share. They run on one rank, and time by the wall clock.
#pragma once

#include <benchmark/benchmark.h>

#include <memory>

#include "comm/communicator.hpp"
#include "runtime/queue.hpp"
#include "sparse/matrix_rows.hpp"

namespace sparsec::bench {

const Communicator& world();

enum class Worker { cpu, cuda };

/// A queue on the GPU or on OMP_NUM_THREADS cores. Null, with the benchmark skipped, if there is no
/// GPU.
std::unique_ptr<Queue> open_queue(benchmark::State& state, Worker worker);

/// A 7-point or 27-point stencil on a cube, with random values.
MatrixRows<double> random_stencil(GlobalIndex side, int points);

/// Products or iterations that are submitted together, so that the wait after them counts little.
constexpr int batch = 64;

/// Reports the time of one of `count` operations per benchmark iteration.
inline void report_each(benchmark::State& state, const char* name, int count) {
  state.counters[name] = benchmark::Counter(
      count, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

}  // namespace sparsec::bench
