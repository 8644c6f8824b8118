#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace sparsec {

/// How fast an attempt has been closing in, from marks that are set now and then.
struct Pace {
  struct Mark {
    double iteration;
    double gap;  ///< the best score over its target, for the right-hand side that is furthest off
    double estimate;  ///< the least yet, in the method's own norm
  };

  /// Fewer iterations than this say little: residuals often rise before they fall.
  static constexpr std::int64_t window = 256;

  std::vector<Mark> marks;

  void add(std::int64_t iteration, double gap, double estimate) {
    if (!marks.empty()) estimate = std::min(estimate, marks.back().estimate);
    marks.push_back({static_cast<double>(iteration), gap, estimate});
  }

  double iterations_done() const { return marks.back().iteration - marks.front().iteration; }

  /// At the rate of the latest window; 0 before there has been one.
  double iterations_needed() const {
    const auto then = mark_before(window);
    if (!then) return 0;
    const Mark& now = marks.back();
    const double gain = std::log(then->gap / now.gap);
    return gain > 0 ? (now.iteration - then->iteration) * std::log(now.gap) / gain : HUGE_VAL;
  }

  /// Whether so many iterations have divided neither the gap nor the estimate by this factor.
  bool has_gained_less(double factor, std::int64_t iterations) const {
    const auto then = mark_before(iterations);
    return then && factor * marks.back().gap > then->gap &&
           factor * marks.back().estimate > then->estimate;
  }

  /// The latest mark that is at least so many iterations older than the last.
  std::optional<Mark> mark_before(std::int64_t iterations) const {
    for (auto mark = marks.rbegin(); mark != marks.rend(); ++mark) {
      if (marks.back().iteration - mark->iteration >= iterations) return *mark;
    }
    return std::nullopt;
  }
};

}  // namespace sparsec
