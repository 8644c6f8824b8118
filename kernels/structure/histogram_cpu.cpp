#include <algorithm>
#include <array>
#include <atomic>

#include "kernels/structure/histogram.hpp"
#include "kernels/structure/part_loops.hpp"

namespace sparsec::kernels {
namespace {

void add_to_bins(const KeyWindow window, In<Shell> shells, Out<std::uint64_t> weights) {
  for (const Shell& shell : shells) {
    const std::uint64_t bin = window.bin(shell.key);
    if (bin < KeyWindow::bins) weights[bin] += shell.weight;
  }
}

}  // namespace

void BinShells::run(const Cpu& cpu, Views v) const {
  std::ranges::fill(v.weights, 0);
  const std::size_t count = v.shells.size();
  const std::size_t stretches = std::min<std::size_t>(cpu.threads, share_count(count / 4));
  for_each_piece(cpu, stretches, [&](std::size_t k) {
    const Share stretch(count * k / stretches, count * (k + 1) / stretches);
    for (std::size_t row = 0; row < v.windows.size(); ++row) {
      const KeyWindow& window = v.windows[row];
      const Share own = share_in_part(stretch, v.starts, window.part);
      if (own.empty()) continue;
      const auto shells = v.shells.subspan(v.starts[window.part] + own.front(), own.size());
      const auto weights = v.weights.subspan(row * KeyWindow::bins, KeyWindow::bins);
      if (stretches == 1) {
        add_to_bins(window, shells, weights);
        continue;
      }
      std::array<std::uint64_t, KeyWindow::bins> sums{};
      add_to_bins(window, shells, sums);
      for (std::size_t bin = 0; bin < sums.size(); ++bin) {
        if (sums[bin] != 0) std::atomic_ref(weights[bin]) += sums[bin];
      }
    }
  });
}

}  // namespace sparsec::kernels
