// One line of a Matrix Market file in coordinate form.
#pragma once

#include <array>
#include <string_view>

#include "sparse/files/market_header.hpp"

namespace sparsec {

struct ParsedEntry {
  Place place{0, 0};
  std::array<double, 2> parts{1, 0};
};

/// Reads the entry that starts `text` in one pass over its bytes, and returns its length with the
/// line's end. It returns 0 for anything but the usual spelling, right or wrong.
std::size_t parse_usual_entry(const MarketHeader& header, std::string_view text,
                              ParsedEntry& entry);

/// Takes any spelling, and throws a TextFault that says what is wrong with the rest.
ParsedEntry parse_entry(const MarketHeader& header, std::string_view line);

}  // namespace sparsec
