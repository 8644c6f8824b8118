#pragma once

#include <optional>
#include <string_view>

#include "core/log.hpp"
#include "core/sizes.hpp"
#include "io/text_file.hpp"

namespace sparsec {

/// What the banner and the size line of a Matrix Market file say.
struct MarketHeader {
  enum class Symmetry { general, symmetric, skew };

  bool dense = false;    ///< values only, by columns
  bool pattern = false;  ///< places only; every value is 1
  bool vector = false;   ///< places have no column
  Symmetry symmetry = Symmetry::general;
  GlobalIndex rows = 0;
  GlobalIndex columns = 1;
  GlobalIndex entries = 0;     ///< as stored
  std::string_view size_line;  ///< for errors
  std::string_view body;
};

/// Comments start with % or #.
std::optional<std::string_view> take_data_line(std::string_view& text);

bool has_market_banner(std::string_view text);

/// A missing banner is taken as "coordinate real general", with a note.
MarketHeader read_market_header(const TextFile& file, Log& log);

}  // namespace sparsec
