#include "nbody/structure/lagrangian_radii.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace sparsec {

using kernels::KeyWindow;

LagrangianRadii::LagrangianRadii(const SortedParts& parts, const Buffer<kernels::Shell>& shells,
                                 std::span<const double> fractions)
    : parts_(&parts), shells_(&shells), fractions_(fractions.size()) {
  for (LocalIndex part = 0; part < parts.size(); ++part) {
    const KeyWindow every_distance{0, 63 - KeyWindow::bin_bits, part};
    for (const double fraction : fractions) searches_.push_back({every_distance, fraction});
  }
}

/// Three rounds fix the exponent and 19 bits, which is six digits of the radius.
bool LagrangianRadii::done() const { return rounds_ == 3 || searches_.empty(); }

void LagrangianRadii::start_round() {
  if (done()) return;
  std::vector<KeyWindow> windows;
  for (Search& search : searches_) {
    if (windows.empty() || windows.back() != search.window) windows.push_back(search.window);
    search.row = windows.size() - 1;
  }
  Queue& queue = *parts_->queue;
  queue.assign(windows_, windows);
  weights_.resize(windows.size() * KeyWindow::bins);
  queue.submit(kernels::BinShells{}, read(parts_->starts), read(*shells_), read(windows_),
               write(weights_));
  queue.prefetch(weights_);
}

void LagrangianRadii::finish_round() {
  if (done()) return;
  const auto all_weights = parts_->sum(weights_);
  for (Search& search : searches_) {
    const auto weights = all_weights.subspan(search.row * KeyWindow::bins, KeyWindow::bins);
    if (rounds_ == 0) {
      // A little less, so that rounding never makes a tenth of 1,000 particles 101.
      const auto whole = static_cast<double>(std::reduce(weights.begin(), weights.end()));
      search.lacking = static_cast<std::uint64_t>(std::ceil(search.fraction * whole * (1 - 1e-15)));
    }
    std::size_t bin = 0;
    while (bin + 1 < weights.size() && weights[bin] < search.lacking) {
      search.lacking -= weights[bin++];
    }
    search.window.low = search.window.edge(bin);
    search.window.shift -= KeyWindow::bin_bits;
  }
  ++rounds_;
}

double LagrangianRadii::radius(std::size_t part, std::size_t fraction) const {
  return std::sqrt(std::bit_cast<double>(searches_[part * fractions_ + fraction].window.low));
}

}  // namespace sparsec
