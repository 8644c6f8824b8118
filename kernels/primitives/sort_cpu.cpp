// A radix sort from the lowest digit up, with one stretch of the keys per thread.
#include <algorithm>
#include <array>
#include <utility>

#include "kernels/primitives/elements.hpp"
#include "kernels/primitives/loops_cpu.hpp"
#include "kernels/primitives/sort.hpp"

namespace sparsec::kernels {
namespace {

/// Six passes cover a key, and a stretch's counters fit the first-level cache.
constexpr unsigned digit_bits = 11;
using Counters = std::array<LocalIndex, 1U << digit_bits>;

/// Moves the pairs to the spare arrays, in the order of one digit.
void sort_by_digit(const Cpu& cpu, SortByKey::Views v, unsigned shift, Out<Counters> stretches) {
  const auto digit = [=](std::size_t i) { return (v.keys[i] >> shift) % Counters().size(); };
  const auto stretch = [&](std::size_t k) {
    return Share(v.keys.size() * k / stretches.size(), v.keys.size() * (k + 1) / stretches.size());
  };
  for_each_piece(cpu, stretches.size(), [&](std::size_t k) {
    stretches[k].fill(0);
    for (const std::size_t i : stretch(k)) ++stretches[k][digit(i)];
  });

  LocalIndex place = 0;
  for (std::size_t d = 0; d < Counters().size(); ++d) {
    for (Counters& counters : stretches) place += std::exchange(counters[d], place);
  }

  for_each_piece(cpu, stretches.size(), [&](std::size_t k) {
    for (const std::size_t i : stretch(k)) {
      const LocalIndex to = stretches[k][digit(i)]++;
      v.spare_keys[to] = v.keys[i];
      v.spare_values[to] = v.values[i];
    }
  });
}

}  // namespace

void SortByKey::run(const Cpu& cpu, Views v) const {
  const auto stretches = cpu.scratch->take<Counters>(
      std::min<std::size_t>(cpu.threads, share_count(v.keys.size() / 4)));
  const Views given = v;
  for (int shift = 0; shift < bits; shift += digit_bits) {
    sort_by_digit(cpu, v, shift, stretches);
    v = {v.spare_keys, v.spare_values, v.keys, v.values};
  }
  if (v.keys.data() == given.keys.data()) return;
  Copy<std::uint64_t>{}.run(cpu, {v.keys, given.keys});
  Copy<LocalIndex>{}.run(cpu, {v.values, given.values});
}

}  // namespace sparsec::kernels
