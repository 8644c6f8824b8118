// What the benchmarks share. They run on one rank, and time by the wall clock.
#pragma once

#include <benchmark/benchmark.h>

#include <memory>
#include <type_traits>

#include "comm/communicator.hpp"
#include "runtime/queue.hpp"

namespace sparsec::bench {

/// What `Apply` hands over. Google Benchmark 1.9.5 moved it to another namespace.
using Family = std::remove_pointer_t<decltype(benchmark::RegisterBenchmark(
    "", static_cast<void (*)(benchmark::State&)>(nullptr)))>;

const Communicator& world();

/// A queue on the GPU or on OMP_NUM_THREADS cores. Null, with the benchmark skipped, if there is no
/// GPU.
std::unique_ptr<Queue> open_queue(benchmark::State& state, Worker worker);

void register_layouts();
void register_products();

/// Products or iterations that are submitted together, so that the wait after them counts little.
constexpr int batch = 32;

constexpr int empty_task_batch = 10000;

constexpr std::size_t axpby_length = std::size_t{1} << 26U;

/// Reports the time of one of `count` operations per benchmark iteration.
inline void report_each(benchmark::State& state, const char* name, int count) {
  state.counters[name] = benchmark::Counter(
      count, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

/// Times an operation that `wait` waits for.
template <class Operation, class Wait>
void time_batches(benchmark::State& state, const char* name, const Operation& operation,
                  const Wait& wait) {
  operation();
  wait();
  while (state.KeepRunning()) {
    for (int k = 0; k < batch; ++k) operation();
    wait();
  }
  report_each(state, name, batch);
}

/// A fixed number of batches, since the set-up before them is long and would be repeated otherwise.
template <class Body>
void register_batches(const std::string& name, const Body& body) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps what it registers
  benchmark::RegisterBenchmark(name.c_str(), body)
      ->Iterations(4)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace sparsec::bench
