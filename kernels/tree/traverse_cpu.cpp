#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "kernels/primitives/loops_cpu.hpp"
#include "kernels/tree/traverse.hpp"

namespace sparsec::kernels {
namespace {

/// One thread's traversals.
class Walker {
 public:
  void make_lists(const Traverse& kernel, const Traverse::Views& v, LocalIndex cell, Tally& tally) {
    Lists lists{};
    const Target& target = v.targets.cells[cell];
    if (target.bodies > 0) lists = walk(kernel, v, cell);
    lists.start = std::atomic_ref(v.tally[0].entries).fetch_add(lists.size());
    tally.add(lists, target, kernel.plane.has_leaves());
    if (target.bodies == 0 || lists.start + lists.size() > v.pool.size()) {
      v.lists[cell] = {};
      return;
    }
    auto place = v.pool.subspan(lists.start).begin();
    for (const auto& list : found_) place = std::ranges::copy(list, place).out;
    v.lists[cell] = lists;
  }

 private:
  Lists walk(const Traverse& kernel, const Traverse::Views& v, LocalIndex cell) {
    const Target target = v.targets.cells[cell];
    const auto bodies = kernel.plane.has_leaves() ? v.targets.bodies_of(cell) : In<Body>();
    const In<LocalIndex> inherited = v.inherited(cell);
    waiting_.assign(inherited.begin(), inherited.end());
    for (auto& list : found_) list.clear();

    Lists lists{};
    for (std::size_t next = 0; next < waiting_.size(); ++next) {
      const LocalIndex index = waiting_[next];
      const Source& source = v.sources[index];
      const Verdict verdict = judge(kernel.acceptance, source, target, bodies);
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
    lists.far = found_[0].size();
    lists.near = found_[1].size();
    lists.points = found_[2].size();
    return lists;
  }

  std::vector<LocalIndex> waiting_;
  std::array<std::vector<LocalIndex>, 3> found_;
};

}  // namespace

void Traverse::run(const Cpu& cpu, Views v) const {
  for_each_uneven(cpu, plane.count, [&](Share share) {
    thread_local Walker walker;
    Tally tally{};
    for (const std::size_t k : share) walker.make_lists(*this, v, plane.first + k, tally);
    std::atomic_ref(v.tally[0].far) += tally.far;
    std::atomic_ref(v.tally[0].pairs) += tally.pairs;
    std::atomic_ref(v.tally[0].points) += tally.points;
  });
}

}  // namespace sparsec::kernels
