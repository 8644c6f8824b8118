// Direct summation, with each pair computed once.
//
// A work group holds a tile of targets in registers, TARGETS to an item, and takes a chunk of
// sources past them. In each turn every item meets a different source, and adds to that source's
// sum in local memory; a barrier parts the turns. Groups write their sums to slots of their own,
// which `add_slots` adds up in order.
#include "laws.cl"
#include "slots.cl"

typedef struct {
  Point points[TARGETS];
  Pull pulls[TARGETS];
} Targets;

/// Adds one part of the law for the pairs of a source with this item's targets, and returns the
/// least s. With `only_earlier`, the targets that count stand less than `lead` after the first.
INLINE Real add_part(Targets* targets, Law law, bool is_inner, bool only_earlier, int lead,
                     Point source, Pull* on_source) {
  Real nearest = INFINITY;
#pragma unroll
  for (int k = 0; k < TARGETS; ++k) {
    const Point target = targets->points[k];
    const Real dx = source.x - target.x;
    const Real dy = source.y - target.y;
    const Real dz = source.z - target.z;
    const Real s = fma(dz, dz, fma(dy, dy, fma(dx, dx, law.floor)));
    nearest = fmin(nearest, s);

    Strength strength = is_inner ? inner_strength(law, s) : outer_strength(law, s);
    if (only_earlier && lead <= k * GROUP) strength = (Strength){0, 0};

    Pull* const on_target = &targets->pulls[k];
    const Real action = source.w * strength.force;
    const Real reaction = target.w * strength.force;
    on_target->x = fma(action, dx, on_target->x);
    on_target->y = fma(action, dy, on_target->y);
    on_target->z = fma(action, dz, on_target->z);
    on_source->x = fma(-reaction, dx, on_source->x);
    on_source->y = fma(-reaction, dy, on_source->y);
    on_source->z = fma(-reaction, dz, on_source->z);
    if (WITH_POTENTIAL) {
      on_target->w = fma(source.w, strength.depth, on_target->w);
      on_source->w = fma(target.w, strength.depth, on_source->w);
    }
  }
  return nearest;
}

INLINE void meet(Targets* targets, Law law, bool only_earlier, int lead, Point source,
                 Pull* on_source) {
  const Real nearest = add_part(targets, law, false, only_earlier, lead, source, on_source);
  if (LAW == spline && nearest < law.core) {
    add_part(targets, law, true, only_earlier, lead, source, on_source);
  }
}

/// Group (x, y) has tile x of the targets and chunk y of the sources.
static void sum_tile(Pass pass, double softening, local Point* sources, local Pull* on_sources) {
  const uint item = get_local_id(0);
  const uint tile_start = get_group_id(0) * pass.tile_length;
  const uint chunk_start = get_group_id(1) * pass.chunk_length;
  const bool is_idle = pass.is_triangular && chunk_start < tile_start;
  const bool on_diagonal = pass.is_triangular && chunk_start < tile_start + pass.tile_length;
  const uint chunk_end = min(chunk_start + pass.chunk_length, pass.sources.count);
  const uint first_target = tile_start + item;
  if (is_idle) return;

  const Law law = law_of(softening * frame_at(pass.frame).per_length);
  Targets targets;
#pragma unroll
  for (int k = 0; k < TARGETS; ++k) {
    targets.points[k] = point_of(frame_at(pass.frame), pass.targets, first_target + k * GROUP);
    targets.pulls[k] = 0;
  }

  for (uint start = chunk_start; start < chunk_end; start += GROUP) {
    sources[item] = point_of(frame_at(pass.frame), pass.sources, start + item);
    on_sources[item] = 0;
    for (uint turn = 0; turn < GROUP; ++turn) {
      // Placed at the turn's end, this barrier would crash PoCL 5's compiler for the spline.
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint j = (item + turn) % GROUP;
      Pull pull = on_sources[j];
      if (on_diagonal) {
        meet(&targets, law, true, start + j - first_target, sources[j], &pull);
      } else {
        meet(&targets, law, false, 0, sources[j], &pull);
      }
      on_sources[j] = pull;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (start + item < chunk_end) {
      pass.reactions[get_group_id(0) * pass.sources.count + start + item] = on_sources[item];
    }
  }

#pragma unroll
  for (int k = 0; k < TARGETS; ++k) {
    const uint target = first_target + k * GROUP;
    if (target < pass.targets.count) {
      pass.actions[get_group_id(1) * pass.targets.count + target] = targets.pulls[k];
    }
  }
}
