// The traversal on the CPU, compiled once per instruction set. A thread takes a target, and
// estimates the errors of a batch of sources in one vectorised loop.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tree/traverse_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>
#include <vector>

#include "kernels/primitives/loops_cpu.hpp"
#include "kernels/tree/traverse.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsec::kernels::HWY_NAMESPACE {
namespace {

constexpr std::size_t batch_length = 64;

/// Some sources, sorted by whether they are far from one target.
class Batch {
 public:
  enum Finding : std::int64_t {
    far,
    rejected,
    special,  ///< the plain estimate does not hold, so `judge` has to decide
  };

  Batch(const Acceptance& acceptance, const Target& target, In<Source> sources,
        In<LocalIndex> indices) {
    for (std::size_t k = 0; k < indices.size(); ++k) {
      const Source& source = sources[indices[k]];
      const ClassRange range = paired(source.classes, target.classes);
      const double softening = acceptance.classes.lengths[range.least];
      const double square = squared_distance(source.sphere.centre, target.sphere.centre);
      const auto pair = acceptance.geometry(source, softening, target.sphere.radius, square);
      const bool is_spline = acceptance.classes.kernel == SofteningKernel::spline;
      const double clear = pair.radii + (is_spline ? spline_radius_per_softening * softening : 0);
      squares_[k] = pair.square;
      radii_[k] = pair.radii;
      reaches_[k] = pair.reach;
      masses_[k] = range.least == range.greatest ? source.mass : 0;
      clearances_[k] = square - clear * clear;
    }
    find(acceptance, target.allowance, indices.size());
  }

  Finding operator[](std::size_t k) const { return findings_[k]; }

 private:
  void find(const Acceptance acceptance, double allowance, std::size_t count) {
#pragma omp simd
    for (std::size_t k = 0; k < count; ++k) {
      const auto estimate = acceptance.estimate({squares_[k], radii_[k], reaches_[k]});
      const Finding plain = estimate.is_within(allowance, masses_[k]) ? far : rejected;
      const Finding if_close = estimate.converges ? special : rejected;
      const Finding found = clearances_[k] > 0 ? plain : if_close;
      findings_[k] = masses_[k] > 0 ? found : special;
    }
  }

  std::array<double, batch_length> squares_;
  std::array<double, batch_length> radii_;
  std::array<double, batch_length> reaches_;
  std::array<double, batch_length> masses_;      ///< 0 if the softenings are mixed
  std::array<double, batch_length> clearances_;  ///< above 0 if apart, and outside any spline
  std::array<Finding, batch_length> findings_;
};

/// One thread's traversals.
class Walker {
 public:
  void make_lists(const Traverse& kernel, const Traverse::Views& v, LocalIndex cell, Tally& tally) {
    const Target& target = v.targets.cells[cell];
    v.lists[cell] = {};
    if (target.bodies == 0) return;
    Lists lists = walk(kernel, v, cell);
    lists.start = std::atomic_ref(v.tally[0].entries).fetch_add(lists.size());
    tally.add(lists, target, kernel.plane.has_leaves());
    if (lists.start + lists.size() > v.pool.size()) return;
    auto place = v.pool.subspan(lists.start).begin();
    for (const auto& list : found_) place = std::ranges::copy(list, place).out;
    v.lists[cell] = lists;
  }

 private:
  Lists walk(const Traverse& kernel, const Traverse::Views& v, LocalIndex cell) {
    const In<LocalIndex> inherited = v.inherited(cell);
    waiting_.assign(inherited.begin(), inherited.end());
    for (auto& list : found_) list.clear();

    Lists lists{};
    for (std::size_t next = 0; next < waiting_.size();) {
      const std::size_t count = std::min(batch_length, waiting_.size() - next);
      sort_out(kernel, v, cell, In<LocalIndex>(waiting_).subspan(next, count), lists);
      next += count;
    }
    lists.far = found_[0].size();
    lists.near = found_[1].size();
    lists.points = found_[2].size();
    return lists;
  }

  /// `indices` lies in `waiting_`, so its elements must not be read once a source has been opened.
  void sort_out(const Traverse& kernel, const Traverse::Views& v, LocalIndex cell,
                In<LocalIndex> indices, Lists& lists) {
    const Target& target = v.targets.cells[cell];
    const Batch batch(kernel.acceptance, target, v.sources, indices);
    // Half of them are far, so a branch on that would be guessed wrong too often.
    std::array<LocalIndex, batch_length> far;
    std::array<std::pair<LocalIndex, Batch::Finding>, batch_length> rest;
    std::size_t far_count = 0;
    for (std::size_t k = 0; k < indices.size(); ++k) {
      far[far_count] = indices[k];
      rest[k - far_count] = {indices[k], batch[k]};
      far_count += batch[k] == Batch::far ? 1 : 0;
    }
    found_[0].insert(found_[0].end(), far.begin(), far.begin() + far_count);

    const auto bodies = kernel.plane.has_leaves() ? v.targets.bodies_of(cell) : In<Body>();
    for (const auto& [index, finding] : std::span(rest).first(indices.size() - far_count)) {
      const Source& source = v.sources[index];
      const Verdict verdict = finding == Batch::special
                                  ? judge(kernel.acceptance, source, target, bodies)
                                  : judge_rejected(kernel.acceptance, source, target, bodies);
      if (verdict == Verdict::near) lists.near_bodies += source.bodies;
      if (verdict == Verdict::open) {
        for (LocalIndex k = 0; k < source.count; ++k) waiting_.push_back(source.first + k);
      } else if (verdict == Verdict::near &&
                 kernel.is_itself(source, v.targets.nodes[cell].first)) {
        lists.meets_itself = true;
      } else if (verdict != Verdict::ignore) {
        found_[static_cast<std::size_t>(verdict)].push_back(index);
      }
    }
  }

  std::vector<LocalIndex> waiting_;
  std::array<std::vector<LocalIndex>, 3> found_;
};

HWY_FLATTEN void traverse(const Traverse& kernel, const Traverse::Views& v, Share cells) {
  thread_local Walker walker;
  Tally tally{};
  for (const std::size_t k : cells) walker.make_lists(kernel, v, kernel.plane.first + k, tally);
  std::atomic_ref(v.tally[0].far) += tally.far;
  std::atomic_ref(v.tally[0].pairs) += tally.pairs;
  std::atomic_ref(v.tally[0].points) += tally.points;
}

}  // namespace
}  // namespace sparsec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsec::kernels {

HWY_EXPORT(traverse);

void Traverse::run(const Cpu& cpu, Views v) const {
  for_each_uneven(cpu, plane.count,
                  [&](Share cells) { HWY_DYNAMIC_DISPATCH(traverse)(*this, v, cells); });
}

}  // namespace sparsec::kernels
#endif
