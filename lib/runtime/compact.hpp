#pragma once

#include "core/sizes.hpp"
#include "runtime/queue.hpp"

namespace sparsec {

/// The positions of the ones among flags of 0 and 1, in rising order.
///
/// This is the pattern for all output whose size depends on the data: scan the counts, fetch the
/// total, size the output, fill it. Only the total goes to the host.
Buffer<LocalIndex> compact(Queue& queue, const Buffer<LocalIndex>& flags);

}  // namespace sparsec
