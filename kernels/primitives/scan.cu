// CUB is slow to compile, so this is the one file that includes it.
#include <cub/device/device_scan.cuh>

#include "kernels/primitives/scan.hpp"

namespace sparsec::kernels {
namespace {

__global__ void store_total(ExclusiveScan::Views v) {
  v.total[0] = v.counts.empty() ? 0 : v.offsets.back() + v.counts.back();
}

}  // namespace

void ExclusiveScan::run(const Cuda& cuda, Views v) const {
  const auto scan = [&](void* work, std::size_t& bytes) {
    cub::DeviceScan::ExclusiveSum(work, bytes, v.counts.data(), v.offsets.data(),
                                  static_cast<LocalIndex>(v.counts.size()), cuda.stream);
  };
  std::size_t bytes = 0;
  scan(nullptr, bytes);
  scan(cuda.scratch->take<std::byte>(bytes).data(), bytes);
  store_total<<<1, 1, 0, cuda.stream>>>(v);
}

}  // namespace sparsec::kernels
