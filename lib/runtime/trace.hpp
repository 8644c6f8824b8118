#pragma once

#include <cstddef>
#include <vector>

#include "runtime/device.hpp"

namespace sparsec {

/// A line of the trace, on which spans do not cross.
struct Lane {
  enum class Kind { phases, host, stream, messages };

  Kind kind;
  std::size_t number = 0;  ///< of the stream, or of the messages' channel

  auto operator<=>(const Lane&) const = default;
};

struct Span {
  const char* name;  ///< a literal
  Lane lane;
  Interval time;
  std::size_t bytes = 0;  ///< that were moved
};

/// What one rank did when. A run that has too many spans keeps its start and its end.
class Trace {
 public:
  explicit Trace(std::size_t most_spans) : half_(most_spans / 2) {}

  void add(const Span& span) {
    if (spans_.size() < 2 * half_) {
      spans_.push_back(span);
    } else {
      spans_[half_ + dropped_++ % half_] = span;
    }
  }

  /// In no particular order.
  const std::vector<Span>& spans() const { return spans_; }
  std::size_t dropped() const { return dropped_; }

 private:
  std::size_t half_;
  std::vector<Span> spans_;
  std::size_t dropped_ = 0;
};

}  // namespace sparsec
