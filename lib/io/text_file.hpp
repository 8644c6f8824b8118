// Text input that all ranks read together, each its own share of the lines.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "io/files.hpp"

namespace sparsec {

/// What may stand before the data of a text file, and on one line of it, unless that is a vector.
constexpr std::size_t longest_text_header = 4 << 20;
constexpr std::size_t longest_text_line = 1 << 20;

/// What a line may take that holds this many numbers of a vector.
constexpr std::size_t longest_line_of(std::int64_t numbers) {
  constexpr std::size_t bytes_each = 128;
  return longest_text_line + bytes_each * numbers;
}

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

inline bool ends_line(char c) { return c == '\n' || c == '\r'; }

/// The position of the first line end at or after `from`, or the text's size.
inline std::size_t line_end(std::string_view text, std::size_t from) {
  text.remove_prefix(from);
  return from + (std::ranges::find_if(text, ends_line) - text.begin());
}

/// Removes and returns the next line that is not blank, trimmed. A line ends at LF, CR or both.
std::optional<std::string_view> take_line(std::string_view& text);

/// A text file that is mapped whole; text_scan.hpp reads one through a buffer instead. All views
/// below point into the file, which is how an error finds its line number: nobody has to count
/// lines until something is wrong.
class TextFile {
 public:
  /// Refuses a file that is plainly not text, and says what it seems to be.
  TextFile(const Communicator& comm, const Path& path);

  const std::string& name() const { return name_; }

  /// Without a byte order mark.
  std::string_view text() const { return text_; }

  /// This rank's share of `lines`, in whole lines.
  static std::string_view share(const Communicator& comm, std::string_view lines);

  /// "file:line"
  std::string place(std::string_view at) const;

  template <class... Args>
  Error error(std::string_view at, fmt::format_string<Args...> format, Args&&... args) const {
    return input_error("{}: {}", place(at), fmt::format(format, std::forward<Args>(args)...));
  }

  /// Refuses a line that is too long to be one of a table.
  void check_length(std::string_view line) const;

  /// The finite number that `word` spells. `what` names it in the error if it spells none.
  double number(std::string_view word, std::string_view what) const;

 private:
  std::string name_;
  std::optional<MappedFile> file_;
  std::string_view text_;
};

}  // namespace sparsec
