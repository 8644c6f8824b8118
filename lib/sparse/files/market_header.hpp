#pragma once

#include <optional>
#include <string_view>

#include "sparse/files/matrix_file.hpp"

namespace sparsec {

/// What the banner, the comments and the size line of a Matrix Market file say.
struct MarketHeader : Outline {
  bool vector = false;  ///< places have no column
  Offset body = 0;
};

/// Comments start with % or #.
inline bool is_comment(std::string_view text) {
  return text.starts_with('%') || text.starts_with('#');
}

/// Removes and returns the next line that is neither blank nor a comment.
std::optional<std::string_view> take_data_line(std::string_view& text);

/// A missing banner is taken as "coordinate real general", with a note.
MarketHeader read_market_header(Input& input, Log& log);

}  // namespace sparsec
