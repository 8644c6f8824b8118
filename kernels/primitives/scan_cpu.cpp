#include <utility>

#include "kernels/primitives/loops_cpu.hpp"
#include "kernels/primitives/scan.hpp"

namespace sparsec::kernels {

void ExclusiveScan::run(const Cpu& cpu, Views v) const {
  const std::size_t count = v.counts.size();
  const auto starts = cpu.scratch->take<LocalIndex>(share_count(count));
  for_each_piece(cpu, starts.size(), [&](std::size_t piece) {
    LocalIndex sum = 0;
    for (const std::size_t i : nth_share(piece, count)) sum += v.counts[i];
    starts[piece] = sum;
  });

  v.total[0] = 0;
  for (LocalIndex& start : starts) v.total[0] += std::exchange(start, v.total[0]);

  for_each_piece(cpu, starts.size(), [&](std::size_t piece) {
    LocalIndex offset = starts[piece];
    for (const std::size_t i : nth_share(piece, count)) {
      v.offsets[i] = offset;
      offset += v.counts[i];
    }
  });
}

}  // namespace sparsec::kernels
