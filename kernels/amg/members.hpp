// From the aggregate of each node to the matrix that lists each aggregate's rows.
#pragma once

#include "kernels/amg/aggregates.hpp"

namespace sparsec::kernels {

constexpr LocalIndex no_column = ~LocalIndex{0};

/// Gives each of so many rows the aggregate of its node, or with no aggregates the node's number.
struct SpreadToRows {
  static constexpr const char* name = "spread to rows";
  std::size_t rows;
  unsigned block;
  GlobalIndex first_node;

  struct Views {
    In<GlobalIndex> of_node;
    Out<GlobalIndex> of_row;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// The global numbers that a rank owns.
struct OwnedRun {
  GlobalIndex first;
  std::size_t count;

  SPARSEC_PORTABLE bool holds(GlobalIndex number) const {
    return static_cast<std::size_t>(number - first) < count;
  }
};

struct FlagForeign {
  static constexpr const char* name = "flag foreign";
  OwnedRun own;

  struct Views {
    In<GlobalIndex> aggregates;
    Out<LocalIndex> flags;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// From global numbers to this rank's: its own, then its halo.
struct NumberLocally {
  static constexpr const char* name = "number locally";
  OwnedRun own;

  struct Views {
    In<GlobalIndex> aggregates;
    In<GlobalIndex> halo;
    Out<LocalIndex> columns;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// The lengths of the matrix that has a 1 for each row in the column of its aggregate; then a 0.
struct CountMembers {
  static constexpr const char* name = "count members";

  struct Views {
    In<LocalIndex> columns;
    Out<LocalIndex> lengths;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

struct FillMembers {
  static constexpr const char* name = "fill members";

  struct Views {
    In<LocalIndex> columns;
    CsrRoom<float> members;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
