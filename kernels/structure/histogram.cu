#include <algorithm>

#include "kernels/primitives/elements.hpp"
#include "kernels/primitives/loops_cuda.cuh"
#include "kernels/structure/histogram.hpp"

namespace sparsec::kernels {
namespace {

/// A row of the grid takes a window. Shared memory adds only 32 bits atomically without a loop of
/// retries, and neighbours mostly share a bin, so a weight is added in halves with a carry.
__global__ void __launch_bounds__(loop_threads) bin_shells(BinShells::Views v) {
  __shared__ unsigned lows[KeyWindow::bins];
  __shared__ unsigned highs[KeyWindow::bins];
  for (unsigned bin = threadIdx.x; bin < KeyWindow::bins; bin += blockDim.x) {
    lows[bin] = 0;
    highs[bin] = 0;
  }
  __syncthreads();

  const KeyWindow window = v.windows[blockIdx.y];
  const std::size_t first = v.starts[window.part];
  for (const std::size_t j : Share(v.starts[window.part + 1] - first)) {
    const Shell shell = v.shells[first + j];
    const std::uint64_t bin = window.bin(shell.key);
    if (bin >= KeyWindow::bins) continue;
    const auto low = static_cast<unsigned>(shell.weight);
    const unsigned carry = atomicAdd(&lows[bin], low) + low < low ? 1 : 0;
    atomicAdd(&highs[bin], static_cast<unsigned>(shell.weight >> 32U) + carry);
  }
  __syncthreads();

  auto* const weights = reinterpret_cast<unsigned long long*>(v.weights.data()) +
                        std::size_t{blockIdx.y} * KeyWindow::bins;
  for (unsigned bin = threadIdx.x; bin < KeyWindow::bins; bin += blockDim.x) {
    const unsigned long long sum = static_cast<unsigned long long>(highs[bin]) << 32U | lows[bin];
    if (sum != 0) atomicAdd(&weights[bin], sum);
  }
}

}  // namespace

void BinShells::run(const Cuda& cuda, Views v) const {
  clear_bytes(cuda, std::as_writable_bytes(v.weights));
  if (v.windows.empty()) return;
  // Each block ends by adding all its bins, so it should have a few shells for each thread.
  const auto blocks =
      std::min<std::size_t>(v.shells.size() / (8 * loop_threads) + 1, cuda.multiprocessors);
  const dim3 grid(blocks, v.windows.size());
  bin_shells<<<grid, loop_threads, 0, cuda.stream>>>(v);
}

}  // namespace sparsec::kernels
