#pragma once

#include "core/sizes.hpp"
#include "runtime/queue.hpp"

namespace sparsec {

/// Where each of some runs starts when they are laid end to end.
struct Offsets {
  Buffer<LocalIndex> starts;
  Buffer<LocalIndex> total;

  Offsets(Queue& queue, const Buffer<LocalIndex>& counts);
};

/// The positions of the ones among flags of 0 and 1, in rising order.
///
/// This is the pattern for all output whose size depends on the data: scan the counts, fetch the
/// total, size the output, fill it. Only the total goes to the host.
Buffer<LocalIndex> compact(Queue& queue, const Buffer<LocalIndex>& flags);

}  // namespace sparsec
