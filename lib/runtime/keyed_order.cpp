#include "runtime/keyed_order.hpp"

#include <bit>

#include "kernels/primitives/elements.hpp"
#include "kernels/primitives/sort.hpp"

namespace sparsec {

void KeyedOrder::sort(Queue& queue, std::uint64_t greatest_key) {
  Buffer<std::uint64_t> spare_keys(keys.size());
  Buffer<LocalIndex> spare_order(keys.size());
  queue.submit(kernels::SortByKey{static_cast<int>(std::bit_width(greatest_key))}, read_write(keys),
               read_write(order), write(spare_keys), write(spare_order));
}

Buffer<LocalIndex> KeyedOrder::sort_into_groups(Queue& queue, std::size_t groups) {
  sort(queue, groups - 1);
  Buffer<LocalIndex> starts(groups + 1);
  queue.submit(kernels::FindStarts{}, read(keys), write(starts));
  return starts;
}

}  // namespace sparsec
