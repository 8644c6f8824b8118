// The traversal on a CUDA device: a warp takes a target, and judges 32 sources at a time.
//
// A list's length is known only afterwards, so it is drafted in the warp's own memory and then
// copied to the pool. The rare list that outgrows its draft is made again, in place.
#include "kernels/primitives/loops_cuda.cuh"
#include "kernels/tree/traverse.hpp"

namespace sparsec::kernels {
namespace {

constexpr unsigned block_warps = 4;
constexpr unsigned block_threads = block_warps * warp_size;
constexpr LocalIndex draft_length = 1024;
constexpr LocalIndex no_source = ~LocalIndex{0};

__device__ unsigned lane() { return threadIdx.x % warp_size; }
__device__ unsigned count_before(unsigned lanes) { return __popc(lanes & ((1U << lane()) - 1)); }

/// The children of one opened source.
struct alignas(8) Run {
  LocalIndex first;
  LocalIndex count;
};

/// Runs lie in order of depth, and those of one depth are pushed only when the last ones of that
/// depth are gone. So the stack needs room for one run per lane and plane.
struct Stack {
  Run* runs;
  unsigned height = 0;

  /// Gives each lane one source from the top, or no_source.
  __device__ LocalIndex pop() {
    const Run own = lane() < height ? runs[height - 1 - lane()] : Run{};
    const unsigned end = warp_running_sum(own.count);
    const LocalIndex source =
        __shfl_sync(all_lanes, own.first + own.count - end, lane_holding(lane(), end)) + lane();
    if (end > warp_size && end - own.count < warp_size) {
      const LocalIndex left = end - warp_size;
      runs[height - 1 - lane()] = {own.first + own.count - left, left};
    }
    height -= __popc(__ballot_sync(all_lanes, own.count > 0 && end <= warp_size));
    const unsigned taken = __shfl_sync(all_lanes, end, warp_size - 1);
    __syncwarp();
    return lane() < taken ? source : no_source;
  }

  __device__ void push(bool has_run, Run run) {
    const unsigned pushers = __ballot_sync(all_lanes, has_run);
    height += __popc(pushers);
    if (has_run) runs[height - 1 - count_before(pushers)] = run;
    __syncwarp();
  }
};

/// Where the three lists go. Entries beyond `room` are only counted.
struct Sink {
  LocalIndex* far;
  LocalIndex* near;
  LocalIndex* points;
  LocalIndex room;

  __device__ void append(LocalIndex* list, LocalIndex& length, bool wanted,
                         LocalIndex entry) const {
    const unsigned lanes = __ballot_sync(all_lanes, wanted);
    const LocalIndex place = length + count_before(lanes);
    if (wanted && place < room) list[place] = entry;
    length += __popc(lanes);
  }
};

__device__ Lists walk(const Traverse& kernel, const Traverse::Views& v, LocalIndex cell,
                      const Target& target, Stack stack, const Sink& sink) {
  const auto bodies = kernel.plane.has_leaves() ? v.targets.bodies_of(cell) : In<Body>();
  const LocalIndex first_body = v.targets.nodes[cell].first;
  const In<LocalIndex> inherited = v.inherited(cell);
  Lists lists{};
  for (LocalIndex next = 0; next < inherited.size() || stack.height > 0;) {
    LocalIndex index = no_source;
    if (stack.height > 0) {
      index = stack.pop();
    } else {
      if (next + lane() < inherited.size()) index = inherited[next + lane()];
      next += warp_size;
    }

    Verdict verdict = Verdict::ignore;
    Run children{};
    if (index != no_source) {
      const Source source = v.sources[index];
      verdict = judge(kernel.acceptance, source, target, bodies);
      children = {source.first, source.count};
      if (verdict == Verdict::near) lists.near_bodies += source.bodies;
      if (verdict == Verdict::near && kernel.is_itself(source, first_body)) {
        lists.meets_itself = true;
        verdict = Verdict::ignore;
      }
    }
    sink.append(sink.far, lists.far, verdict == Verdict::far, index);
    sink.append(sink.near, lists.near, verdict == Verdict::near, index);
    sink.append(sink.points, lists.points, verdict == Verdict::points, index);
    stack.push(verdict == Verdict::open, children);
  }
  lists.near_bodies = warp_sum(lists.near_bodies);
  lists.meets_itself = __any_sync(all_lanes, lists.meets_itself);
  return lists;
}

__device__ void copy_list(const LocalIndex* from, LocalIndex* to, LocalIndex length) {
  for (LocalIndex k = lane(); k < length; k += warp_size) to[k] = from[k];
}

/// The result is whole in lane 0.
__device__ Lists make_lists(const Traverse& kernel, const Traverse::Views& v, LocalIndex cell,
                            const Target& target, Stack stack, LocalIndex* draft) {
  Sink sink{draft, draft + draft_length, draft + 2 * draft_length, draft_length};
  std::uint64_t start = 0;
  while (true) {
    Lists lists = walk(kernel, v, cell, target, stack, sink);
    if (sink.far == draft && lane() == 0) start = atomicAdd(&v.tally[0].entries, lists.size());
    lists.start = start = __shfl_sync(all_lanes, start, 0);
    if (sink.far != draft) return lists;
    if (start + lists.size() > v.pool.size()) return {};

    LocalIndex* const far = v.pool.data() + start;
    const Sink place{far, far + lists.far, far + lists.far + lists.near, no_source};
    if (max(max(lists.far, lists.near), lists.points) <= draft_length) {
      copy_list(sink.far, place.far, lists.far);
      copy_list(sink.near, place.near, lists.near);
      copy_list(sink.points, place.points, lists.points);
      __syncwarp();
      return lists;
    }
    sink = place;
  }
}

__global__ void __launch_bounds__(block_threads, 5)
    traverse(const __grid_constant__ Traverse kernel, const __grid_constant__ Traverse::Views v,
             LocalIndex* drafts) {
  extern __shared__ Run stacks[];
  const unsigned warp = blockIdx.x * block_warps + threadIdx.x / warp_size;
  const Stack stack{stacks + threadIdx.x / warp_size * warp_size * kernel.source_planes};
  Tally tally{};
  for (LocalIndex k = warp; k < kernel.plane.count; k += gridDim.x * block_warps) {
    const LocalIndex cell = kernel.plane.first + k;
    const Target target = v.targets.cells[cell];
    Lists lists{};
    if (target.bodies > 0) {
      lists = make_lists(kernel, v, cell, target, stack, drafts + warp * 3 * draft_length);
    }
    tally.add(lists, target, kernel.plane.has_leaves());
    if (lane() == 0) v.lists[cell] = lists;
  }
  if (lane() != 0) return;
  atomicAdd(&v.tally[0].far, tally.far);
  if (tally.pairs > 0) atomicAdd(&v.tally[0].pairs, tally.pairs);
  if (tally.points > 0) atomicAdd(&v.tally[0].points, tally.points);
}

}  // namespace

void Traverse::run(const Cuda& cuda, Views v) const {
  const unsigned blocks =
      resident_blocks<traverse, block_threads>(cuda, std::size_t{plane.count} * warp_size);
  const auto drafts = cuda.scratch->take<LocalIndex>(blocks * block_warps * 3 * draft_length);
  traverse<<<blocks, block_threads, block_threads * source_planes * sizeof(Run), cuda.stream>>>(
      *this, v, drafts.data());
}

}  // namespace sparsec::kernels
