#include "runtime/side_thread.hpp"

#include <sched.h>

namespace sparsec {
namespace {

/// A new thread inherits the main thread's binding, which may be to a single core.
cpu_set_t cpus_of_all_threads() {
  cpu_set_t all{};
#pragma omp parallel
  if (cpu_set_t own{}; sched_getaffinity(0, sizeof own, &own) == 0) {
#pragma omp critical
    CPU_OR(&all, &all, &own);
  }
  return all;
}

}  // namespace

std::future<void> run_beside(std::function<void()> work) {
  return std::async(std::launch::async, [cpus = cpus_of_all_threads(), run = std::move(work)] {
    sched_setaffinity(0, sizeof cpus, &cpus);  // a refusal only costs speed
    run();
  });
}

}  // namespace sparsec
