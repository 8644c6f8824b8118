// The slots in which the work groups of direct.cl leave their sums.
#include "frame.cl"

/// A bounded rectangle of targets and sources, so that the slots take bounded memory.
typedef struct {
  BodySet targets;
  BodySet sources;
  uint is_triangular;  ///< the two sets are one, and only pairs with source after target count
  uint tile_length;
  uint chunk_length;
  global const Frame* frame;
  global Pull* actions;    ///< [chunk][target]
  global Pull* reactions;  ///< [tile][source]
} Pass;

INLINE double4 sum_slots(global const Pull* slots, size_t stride, uint first, uint end) {
  double4 sum = 0;
#pragma unroll 4
  for (uint slot = first; slot < end; ++slot) sum += convert_double4(slots[slot * stride]);
  return sum;
}

/// One item serves both target i and source i, since they may be the same body.
static void add_slots(Pass pass, uint tiles, uint chunks, double gravitational_constant) {
  const uint i = get_global_id(0);
  const uint tile = i / pass.tile_length;
  const Frame frame = frame_at(pass.frame);
  if (i < pass.targets.count) {
    const uint first = pass.is_triangular ? tile * pass.tile_length / pass.chunk_length : 0;
    const double4 pull = sum_slots(pass.actions + i, pass.targets.count, first, chunks);
    pass.targets.fields[i] += field_of(frame, pull, gravitational_constant);
  }
  if (i < pass.sources.count) {
    const uint end = pass.is_triangular ? tile + 1 : tiles;
    const double4 pull = sum_slots(pass.reactions + i, pass.sources.count, 0, end);
    pass.sources.fields[i] += field_of(frame, pull, gravitational_constant);
  }
}
