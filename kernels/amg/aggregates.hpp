// Aggregates around a distance-2 independent set (Bell, Dalton and Olson 2012).
//
// The graph may be directed, and each node is its own neighbour. Arrays by node run on into the
// halo, which the kernels read and the caller keeps up to date.
#pragma once

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

/// An undecided node's claim is its priority, which lies between these.
using Claim = LocalIndex;
constexpr Claim no_root = 0;
constexpr Claim root = ~Claim{0};

constexpr GlobalIndex no_aggregate = -1;

/// Priorities are a hash of the node's global number. A node with no neighbours is no root.
struct DrawClaims {
  static constexpr const char* name = "draw claims";
  GlobalIndex first_node;

  struct Views {
    CsrPattern graph;
    Out<Claim> claims;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// The highest claim among each node's neighbours.
struct RelayClaims {
  static constexpr const char* name = "relay claims";
  bool is_first_round;

  struct Views {
    CsrPattern graph;
    In<Claim> claims;
    Out<Claim> highest;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// A node whose claim is the highest within two steps becomes a root, and one that has a root there
/// gives up.
struct SettleClaims {
  static constexpr const char* name = "settle claims";

  struct Views {
    CsrPattern graph;
    In<Claim> highest;
    Out<Claim> claims;
    Out<LocalIndex> undecided;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

struct FlagRoots {
  static constexpr const char* name = "flag roots";

  struct Views {
    In<Claim> claims;
    Out<LocalIndex> flags;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

struct NumberRoots {
  static constexpr const char* name = "number roots";
  GlobalIndex first_aggregate;

  struct Views {
    In<Claim> claims;
    In<LocalIndex> roots_before;
    Out<GlobalIndex> aggregates;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Each neighbour of a root joins its aggregate.
struct JoinRoots {
  static constexpr const char* name = "join roots";

  struct Views {
    CsrPattern graph;
    In<GlobalIndex> before;
    Out<GlobalIndex> after;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Each node without an aggregate joins the one to which it is coupled the most, if there is one.
template <class V>
struct JoinAggregates {
  static constexpr const char* name = "join aggregates";

  struct Views {
    CsrView<V> graph;
    In<GlobalIndex> before;
    Out<GlobalIndex> after;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
