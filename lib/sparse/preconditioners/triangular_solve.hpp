#pragma once

#include <numeric>

#include "kernels/preconditioners/substitute.hpp"
#include "runtime/queue.hpp"
#include "runtime/vectors.hpp"
#include "sparse/preconditioners/incomplete_factors.hpp"

namespace sparsec {

/// Solves (I + triangle) z = diag(factors) r exactly: row after row on the CPU, and level after
/// level on a GPU (Anderson and Saad 1989).
template <class T>
class TriangularSolve {
 public:
  enum class Side { lower, upper };

  TriangularSolve(Queue& queue, const Triangle<T>& triangle, Side side, std::span<const T> factors)
      : queue_(&queue) {
    std::vector<LocalIndex> rows(triangle.size());
    std::iota(rows.begin(), rows.end(), 0);
    if (side == Side::upper) std::ranges::reverse(rows);
    if (queue.worker() == Worker::cuda) sort_into_levels(triangle, rows);

    Triangle<T> placed;
    std::vector<T> placed_factors;
    for (const LocalIndex row : rows) {
      // The newest result is needed last, so that the rest of a row need not wait for it.
      const auto entries = triangle.entries_of(row);
      for (std::size_t k = 0; k < entries.size(); ++k) {
        const LocalIndex entry = entries[side == Side::lower ? k : entries.size() - 1 - k];
        placed.columns.push_back(triangle.columns[entry]);
        placed.values.push_back(triangle.values[entry]);
      }
      placed.row_starts.push_back(placed.columns.size());
      if (!factors.empty()) placed_factors.push_back(factors[row]);
    }
    queue.assign(rows_, rows);
    queue.assign(starts_, placed.row_starts);
    queue.assign(columns_, placed.columns);
    queue.assign(values_, placed.values);
    queue.assign(factors_, placed_factors);
    queue.assign(device_level_starts_, level_starts_);
  }

  /// z may be r.
  void operator()(const Vectors<T>& r, Vectors<T>& z, const HaltFlags& halts) const {
    const auto submit = [&](const auto& kernel) {
      const auto triangle = group<kernels::TriangleView<T>>(
          read(rows_), group<kernels::CsrPattern>(read(starts_), read(columns_)), read(values_),
          read(factors_));
      queue_->submit(kernel, read(halts), triangle, read(device_level_starts_), read(r), write(z));
    };
    if (level_starts_.empty()) {
      submit(kernels::Substitute<T>{});
    } else {
      submit(kernels::SubstituteByLevels<T>{{}, level_starts_});
    }
  }

 private:
  /// A level takes a GPU as long as a core takes for a hundred rows. So a long chain of narrow
  /// levels is left as it is, for the CPU.
  void sort_into_levels(const Triangle<T>& triangle, std::vector<LocalIndex>& rows) {
    std::vector<LocalIndex> levels(rows.size());
    std::vector<LocalIndex> starts{0};
    for (const LocalIndex row : rows) {
      for (const LocalIndex entry : triangle.entries_of(row))
        levels[row] = std::max(levels[row], levels[triangle.columns[entry]] + 1);
      if (levels[row] + 1 == starts.size()) starts.push_back(0);
      ++starts[levels[row] + 1];
    }
    if (starts.size() > 200 + rows.size() / 100) return;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    level_starts_ = starts;
    for (LocalIndex row = 0; row < levels.size(); ++row) rows[starts[levels[row]]++] = row;
  }

  Queue* queue_;
  std::vector<LocalIndex> level_starts_;  ///< empty for the CPU
  Buffer<LocalIndex> device_level_starts_;
  Buffer<LocalIndex> rows_;
  Buffer<LocalIndex> starts_;
  Buffer<LocalIndex> columns_;
  Buffer<T> values_;
  Buffer<T> factors_;
};

}  // namespace sparsec
