#pragma once

#include <cstddef>
#include <limits>
#include <string_view>

#include "core/error.hpp"
#include "core/sizes.hpp"

namespace sparsec {

/// The most elements in one array of a rank. It leaves room for a kernel's last block to overshoot.
constexpr std::size_t most_local_elements = std::numeric_limits<LocalIndex>::max() - 65535;

/// Refuses a count that a LocalIndex cannot number.
inline LocalIndex local_count(std::size_t count, std::string_view things) {
  if (count <= most_local_elements) return static_cast<LocalIndex>(count);
  throw run_error("one rank would hold {} {}, and the limit is {}; use more ranks", count, things,
                  most_local_elements);
}

}  // namespace sparsec
