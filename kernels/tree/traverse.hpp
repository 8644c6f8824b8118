// The dual traversal, which lists for every cell what acts on it.
//
// Targets descend plane by plane. Each takes the sources that its parent left undecided, and opens
// them as far as it needs to. A list's place in the pool may vary from run to run, but its entries
// and their order do not.
#pragma once

#include "kernels/tree/acceptance.hpp"

namespace sparsec::kernels {

/// A cell's three lists of sources, one after another in the pool.
struct alignas(32) Lists {
  std::uint64_t start;
  LocalIndex far;
  LocalIndex near;
  LocalIndex points;
  LocalIndex near_bodies;
  bool meets_itself;  ///< a leaf's own pairs are to be summed; it is not on its own near list

  SPARSEC_PORTABLE LocalIndex size() const { return far + near + points; }
};

/// Interactions, counted. The members have the type of CUDA's atomics.
struct Tally {
  unsigned long long entries;  ///< that the pool needs; if it is too small, the lists are not whole
  unsigned long long far;
  unsigned long long pairs;
  unsigned long long points;

  SPARSEC_PORTABLE void add(const Lists& lists, const Target& target, bool is_leaf) {
    far += lists.far;
    if (is_leaf) pairs += std::uint64_t{target.bodies} * lists.near_bodies;
    points += std::uint64_t{target.bodies} * lists.points;
  }
};

inline Tally operator+(const Tally& a, const Tally& b) {
  return {a.entries + b.entries, a.far + b.far, a.pairs + b.pairs, a.points + b.points};
}

/// Every cell's lists.
struct ListsView {
  In<Lists> lists;
  In<LocalIndex> pool;

  SPARSEC_PORTABLE In<LocalIndex> far(const Lists& of) const {
    return pool.subspan(of.start, of.far);
  }
  SPARSEC_PORTABLE In<LocalIndex> near(const Lists& of) const {
    return pool.subspan(of.start + of.far, of.near);
  }
  SPARSEC_PORTABLE In<LocalIndex> points(const Lists& of) const {
    return pool.subspan(of.start + of.far + of.near, of.points);
  }
};

/// This rank's tree, as the side that is acted on.
struct TargetsView {
  In<Node> nodes;
  In<Target> cells;
  In<Body> bodies;
  In<Label> labels;

  SPARSEC_PORTABLE In<Body> bodies_of(std::size_t leaf) const {
    return bodies.subspan(nodes[leaf].first, nodes[leaf].end - nodes[leaf].first);
  }
};

struct Traverse {
  static constexpr const char* name = "traverse";
  Acceptance acceptance;
  Plane plane;
  int source_planes;  ///< at most
  bool own_sources;   ///< the sources are the targets' own tree

  struct Views {
    TargetsView targets;
    In<Source> sources;
    In<LocalIndex> roots;
    Out<Lists> lists;
    Out<LocalIndex> pool;
    Out<Tally> tally;

    /// What a cell has to judge.
    SPARSEC_PORTABLE In<LocalIndex> inherited(LocalIndex cell) const {
      const LocalIndex parent = targets.nodes[cell].parent;
      return parent == cell ? roots : ListsView{lists, pool}.near(lists[parent]);
    }
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;

  SPARSEC_PORTABLE bool is_itself(const Source& source, LocalIndex first_body) const {
    return own_sources && plane.has_leaves() && source.first == first_body;
  }
};

}  // namespace sparsec::kernels
