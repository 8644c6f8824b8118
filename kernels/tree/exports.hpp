// The parts of this rank's tree that other ranks need (Salmon 1991).
//
// Each rank publishes the top of its tree as regions. A cell goes to a rank closed if every target
// in those regions that could wish to open it, being no larger than it, would accept it whole.
#pragma once

#include "kernels/tree/acceptance.hpp"
#include "kernels/tree/expansion.hpp"

namespace sparsec::kernels {

/// A rank's regions are the last cells of its tree, so its root comes last.
struct Region {
  Target target;
  /// Places in the rank's list.
  LocalIndex parent;
  LocalIndex first_child;
  LocalIndex end_child;
};

struct DescribeRegions {
  static constexpr const char* name = "describe regions";
  Plane lowest;

  struct Views {
    In<Node> nodes;
    In<Target> targets;
    Out<Region> regions;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// One cell for one rank. They are found in generations: the roots, their children, and so on.
struct Export {
  LocalIndex rank;
  LocalIndex cell;
  bool opened;
  LocalIndex first_child;  ///< among the exports of all generations
};

struct JudgeExports {
  static constexpr const char* name = "judge exports";
  Acceptance acceptance;

  struct Views {
    In<Region> regions;  ///< of all ranks
    In<LocalIndex> region_starts;
    In<Source> cells;
    Out<Export> generation;
    Out<LocalIndex> children;  ///< how many each has in the next generation
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

struct OpenExports {
  static constexpr const char* name = "open exports";
  LocalIndex first_of_next;

  struct Views {
    In<Source> cells;
    In<LocalIndex> offsets;
    Out<Export> generation;
    Out<Export> next;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Copies a generation into the list of all, with its ranks as keys to sort by.
struct CollectExports {
  static constexpr const char* name = "collect exports";
  LocalIndex first;

  struct Views {
    In<Export> generation;
    Out<Export> all;
    Out<std::uint64_t> keys;
    Out<LocalIndex> order;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// For the exports in sorted order: where each has gone, and how many particles go with it.
struct PlaceExports {
  static constexpr const char* name = "place exports";

  struct Views {
    In<Export> all;
    In<LocalIndex> order;
    In<Source> cells;
    Out<LocalIndex> places;
    Out<LocalIndex> bodies;  ///< with a 0 at the end
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Each rank's cells are consecutive, root first, and point into that rank's own share.
struct PackExports {
  static constexpr const char* name = "pack exports";
  std::size_t moments_length;

  struct Views {
    In<Export> all;
    In<LocalIndex> order;
    In<LocalIndex> places;
    In<LocalIndex> body_places;
    In<LocalIndex> rank_starts;
    SourcesView own;
    Out<Source> cells;
    Out<Packed> moments;
    Out<Body> bodies;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Makes the cells from all ranks point into the joined arrays.
struct JoinImports {
  static constexpr const char* name = "join imports";

  struct Views {
    In<LocalIndex> cell_starts;  ///< by rank
    In<LocalIndex> body_starts;
    Out<Source> cells;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
