// Between a caller's arrays of particles and those that gravity works on. A particle's id is its
// number over all ranks, in the caller's order.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/sizes.hpp"
#include "kernels/context.hpp"
#include "kernels/gravity/body.hpp"

namespace sparsec::kernels {

struct BodyFindings {
  /// One more than the last index whose position is not finite, or whose mass is that or negative;
  /// else 0.
  LocalIndex flaw;
  LocalIndex changed_masses;

  friend SPARSEC_PORTABLE BodyFindings operator+(BodyFindings a, BodyFindings b) {
    return {std::max(a.flaw, b.flaw), a.changed_masses + b.changed_masses};
  }
};

/// Replaces the bodies, whose masses it first compares with the new ones.
struct TakeBodies {
  static constexpr const char* name = "take bodies";
  std::uint64_t first_id;

  struct Views {
    In<Vec3> positions;
    In<double> masses;
    Out<Body> bodies;
    Out<std::uint64_t> ids;
    Out<BodyFindings> findings;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Sets the keys for a migration to the ranks that the particles came from. `first_ids` has one for
/// each rank.
struct FindHomes {
  static constexpr const char* name = "find homes";
  LocalIndex rank;

  struct Views {
    In<std::uint64_t> first_ids;
    In<std::uint64_t> ids;
    Out<std::uint64_t> keys;
    Out<LocalIndex> order;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// The order in which ids rise, if they are all those from `first_id` on.
struct OrderByIds {
  static constexpr const char* name = "order by ids";
  std::uint64_t first_id;

  struct Views {
    In<std::uint64_t> ids;
    Out<LocalIndex> order;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
