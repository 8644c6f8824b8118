#include "driver/diagnostics.hpp"

#include <fmt/ranges.h>

#include <iterator>

namespace sparsec {

bool Diagnostics::due(std::int64_t step) const {
  if (steps_ > 0) return step % steps_ == 0;
  std::int64_t spacing = 1;
  while (step / spacing >= 10000) spacing *= 10;
  return step % spacing == 0;
}

void Diagnostics::add_row(std::int64_t step, double time, const std::vector<double>& values) {
  // Fifteen digits hide the rounding in start + k dt.
  fmt::format_to(std::back_inserter(rows_), "{},{:.15g},{}\n", step, time, fmt::join(values, ","));
}

}  // namespace sparsec
