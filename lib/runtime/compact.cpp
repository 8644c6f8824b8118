#include "runtime/compact.hpp"

#include "kernels/primitives/elements.hpp"
#include "kernels/primitives/scan.hpp"

namespace sparsec {

Buffer<LocalIndex> compact(Queue& queue, const Buffer<LocalIndex>& flags) {
  Buffer<LocalIndex> offsets(flags.size());
  Buffer<LocalIndex> total(1);
  queue.submit(kernels::ExclusiveScan{}, read(flags), write(offsets), write(total));
  Buffer<LocalIndex> indices(queue.fetch(total)[0]);
  queue.submit(kernels::ListFlagged{}, read(flags), read(offsets), write(indices));
  return indices;
}

}  // namespace sparsec
