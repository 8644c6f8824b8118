// The oracle for the queue: what each buffer must hold, and the least that must be moved.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "runtime/profile.hpp"

namespace sparsec::test {

/// A datum is 8 units of cells. It is one array; or two columns of 4 units and their rows.
struct PlainDatum {
  static constexpr std::size_t rows = 0;  ///< the first array, which is the only one of some

  /// For each unit of an array, whether each memory holds it.
  using Units = std::vector<std::array<bool, 2>>;

  std::vector<double> values;  ///< in the order of the rows
  std::vector<Units> arrays;
  bool rows_are_stale = false;
  bool columns_are_stale = true;
};

/// Some units of one array of a datum, and how a task uses them.
struct PlainUse {
  PlainDatum* datum;
  std::size_t array;
  std::size_t first;
  std::size_t units;
  bool reads = true;
  bool writes = false;
};

/// Goes through tasks in order, a unit at a time, and counts what a task lacks.
class PlainQueue {
 public:
  PlainQueue(std::size_t unit_cells, std::size_t cell_bytes)
      : unit_cells_(unit_cells), unit_bytes_(unit_cells * cell_bytes) {}

  double& value(const PlainUse& use, std::size_t i) const {
    const std::size_t cell = use.first * unit_cells_ + i;
    return use.datum->values[use.array == PlainDatum::rows ? cell : 2 * cell + use.array - 1];
  }

  void run(const std::vector<PlainUse>& uses, Memory memory) {
    for (const PlainUse& use : uses) {
      if (needs_conversion(use)) convert(*use.datum, memory);
    }
    for (const PlainUse& use : uses) place(use, memory);
    for (const PlainUse& use : uses) outdate(use);
  }

  /// A split moves nothing, but has the layouts see it as a task.
  void split(const PlainUse& use, Memory preferred) {
    if (needs_conversion(use)) convert(*use.datum, preferred);
    outdate(use);
  }

  Traffic traffic;

 private:
  /// To write one stale column, the other one must be kept.
  static bool needs_conversion(const PlainUse& use) {
    return use.array == PlainDatum::rows ? use.datum->rows_are_stale && use.reads
                                         : use.datum->columns_are_stale;
  }

  static void outdate(const PlainUse& use) {
    if (!use.writes) return;
    use.datum->rows_are_stale = use.array != PlainDatum::rows;
    use.datum->columns_are_stale = use.array == PlainDatum::rows;
  }

  void convert(PlainDatum& datum, Memory memory) {
    const auto is_source = [&](std::size_t k) { return (k == 0) == datum.columns_are_stale; };
    const auto holds_source = [&](Memory where) {
      bool all = true;
      for (std::size_t k = 0; k < datum.arrays.size(); ++k) {
        for (const auto& unit : datum.arrays[k]) all &= !is_source(k) || unit[index(where)];
      }
      return all;
    };
    if (!holds_source(memory) && holds_source(other_than(memory))) memory = other_than(memory);
    for (std::size_t k = 0; k < datum.arrays.size(); ++k) {
      place({&datum, k, 0, datum.arrays[k].size(), is_source(k), !is_source(k)}, memory);
    }
    datum.rows_are_stale = datum.columns_are_stale = false;
    ++traffic.conversions;
  }

  void place(const PlainUse& use, Memory memory) {
    for (auto& unit : std::span(use.datum->arrays[use.array]).subspan(use.first, use.units)) {
      if (use.reads && !unit[index(memory)]) {
        (memory == Memory::host ? traffic.bytes_to_host : traffic.bytes_to_device) += unit_bytes_;
      }
      if (use.writes) unit = {};
      unit[index(memory)] = true;
    }
  }

  static std::size_t index(Memory memory) { return static_cast<std::size_t>(memory); }

  std::size_t unit_cells_;
  std::size_t unit_bytes_;
};

}  // namespace sparsec::test
