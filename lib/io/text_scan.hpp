// Reading text of any size through a small buffer. A line ends at LF, CR or both.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.hpp"
#include "io/text_file.hpp"

namespace sparsec {

/// Past the byte order mark, if there is one.
Offset start_of_text(Input& input);

/// One line after another, for one rank. It refuses a line that is too long to be one of a table.
class LineReader {
 public:
  LineReader(Input& input, Offset offset) : input_(&input), buffer_offset_(offset) {}

  /// Without its end, and possibly blank. It is valid until the next call.
  std::optional<std::string_view> next();

  /// The same, but passes over blank lines.
  std::optional<std::string_view> next_filled();

  /// Where the last line starts, and where the one after it does.
  Offset line_offset() const { return line_offset_; }
  Offset next_offset() const { return buffer_offset_ + static_cast<Offset>(used_); }

 private:
  Input* input_;
  std::string buffer_;
  Offset buffer_offset_;
  std::size_t used_ = 0;
  Offset line_offset_ = 0;
};

/// Whole lines.
struct TextPiece {
  Offset offset;
  std::string_view text;
};

/// Thrown while a piece is parsed. The scan restates it with the file and the line of `at`.
struct TextFault : std::runtime_error {
  template <class... Args>
  TextFault(std::string_view where, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), at(where.data()) {}

  const char* at;
};

/// The finite number that a word of a piece spells.
double finite_number(std::string_view word);

/// Splits the lines from `start` on over the ranks, and parses this rank's in pieces on all of its
/// threads. `expect` is told how many pieces there are so far, before any of them is parsed. The
/// first fault in the file is thrown on all ranks. A line is held whole, so one beyond
/// `longest_line` is refused.
void scan_pieces(const Communicator& comm, Input& input, Offset start, std::size_t longest_line,
                 const std::function<void(std::size_t count)>& expect,
                 const std::function<void(std::size_t number, TextPiece)>& parse);

/// What `parse` makes of each of this rank's pieces, in the file's order.
template <class Parse>
auto parse_pieces(const Communicator& comm, Input& input, Offset start, const Parse& parse,
                  std::size_t longest_line = longest_text_line) {
  std::vector<std::invoke_result_t<Parse, TextPiece>> results;
  scan_pieces(
      comm, input, start, longest_line, [&](std::size_t count) { results.resize(count); },
      [&](std::size_t number, TextPiece piece) { results[number] = parse(piece); });
  return results;
}

}  // namespace sparsec
