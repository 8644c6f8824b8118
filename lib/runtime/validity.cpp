#include "runtime/validity.hpp"

#include <algorithm>

namespace sparsec {

void Validity::add(ByteRange range, std::size_t bytes) {
  if (all_) return;
  const auto first = std::ranges::lower_bound(parts_, range.begin, {}, &ByteRange::end);
  const auto last = std::ranges::upper_bound(parts_, range.end, {}, &ByteRange::begin);
  if (first != last) {
    range = {std::min(range.begin, first->begin), std::max(range.end, std::prev(last)->end)};
  }
  parts_.insert(parts_.erase(first, last), range);
  if (range.begin == 0 && range.end >= bytes) set(true);
}

std::vector<ByteRange> Validity::parts_in(ByteRange range) const {
  if (all_) return {range};
  std::vector<ByteRange> found;
  for (const ByteRange& part : parts_) {
    const ByteRange both{std::max(part.begin, range.begin), std::min(part.end, range.end)};
    if (both.begin < both.end) found.push_back(both);
  }
  return found;
}

std::vector<ByteRange> Validity::gaps_in(ByteRange range) const {
  std::vector<ByteRange> gaps;
  for (const ByteRange& part : parts_in(range)) {
    if (range.begin < part.begin) gaps.push_back({range.begin, part.begin});
    range.begin = part.end;
  }
  if (range.begin < range.end) gaps.push_back(range);
  return gaps;
}

}  // namespace sparsec
