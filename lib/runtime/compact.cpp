#include "runtime/compact.hpp"

#include "kernels/primitives/elements.hpp"
#include "kernels/primitives/scan.hpp"

namespace sparsec {

Offsets::Offsets(Queue& queue, const Buffer<LocalIndex>& counts) : starts(counts.size()), total(1) {
  queue.submit(kernels::ExclusiveScan{}, read(counts), write(starts), write(total));
}

Buffer<LocalIndex> compact(Queue& queue, const Buffer<LocalIndex>& flags) {
  const Offsets offsets(queue, flags);
  Buffer<LocalIndex> indices(queue.fetch(offsets.total)[0]);
  queue.submit(kernels::ListFlagged{}, read(flags), read(offsets.starts), write(indices));
  return indices;
}

}  // namespace sparsec
