#pragma once

#include <cstddef>
#include <string_view>

namespace sparsec {

/// Finds the number of a line from all the text before it, which may come in pieces. A line ends at
/// LF, CR or both.
class LineCounter {
 public:
  void pass(std::string_view text) {
    for (const char c : text) {
      if (c == '\r' || (c == '\n' && previous_ != '\r')) ++line_;
      previous_ = c;
    }
  }

  /// From 1.
  std::size_t line() const { return line_; }

 private:
  std::size_t line_ = 1;
  char previous_ = 0;
};

}  // namespace sparsec
