#pragma once

namespace sparsec {

/// The bytes that one rank will take at its peak. The estimates are
/// fits to measured runs, which tests/bench/memory_estimates.py repeats.
struct MemoryNeed {
  double without_gpu = 0;
  double beside_gpu = 0;  ///< on the host, if a GPU does the work
  double on_gpu = 0;

  friend MemoryNeed operator+(const MemoryNeed& a, const MemoryNeed& b) {
    return {a.without_gpu + b.without_gpu, a.beside_gpu + b.beside_gpu, a.on_gpu + b.on_gpu};
  }
  friend MemoryNeed operator*(double count, const MemoryNeed& each) {
    return {count * each.without_gpu, count * each.beside_gpu, count * each.on_gpu};
  }
};

/// With the libraries, and on the host also a GPU's driver.
constexpr MemoryNeed program_memory{35e6, 150e6, 0};

}  // namespace sparsec
