// CUB is slow to compile, so this is the one file that includes it.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/primitives/elements.hpp"
#include "kernels/primitives/scan.hpp"
#include "kernels/primitives/sort.hpp"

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

void SortByKey::run(const Cuda& cuda, Views v) const {
  if (v.keys.empty()) return;
  cub::DoubleBuffer<std::uint64_t> keys(v.keys.data(), v.spare_keys.data());
  cub::DoubleBuffer<LocalIndex> values(v.values.data(), v.spare_values.data());
  const auto sort = [&](void* work, std::size_t& bytes) {
    cub::DeviceRadixSort::SortPairs(work, bytes, keys, values,
                                    static_cast<LocalIndex>(v.keys.size()), 0, bits, cuda.stream);
  };
  std::size_t bytes = 0;
  sort(nullptr, bytes);
  sort(cuda.scratch->take<std::byte>(bytes).data(), bytes);
  if (keys.Current() == v.keys.data()) return;
  Copy<std::uint64_t>{}.run(cuda, {v.spare_keys, v.keys});
  Copy<LocalIndex>{}.run(cuda, {v.spare_values, v.values});
}

}  // namespace sparsec::kernels
