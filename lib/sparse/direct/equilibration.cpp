#include "sparse/direct/equilibration.hpp"

#include <algorithm>
#include <cmath>

namespace sparsec {

namespace {

/// Works on logarithms, so that nothing overflows.
class LogScaling {
 public:
  LogScaling(const Pattern& pattern, std::span<const double> sizes)
      : pattern_(&pattern), sizes_(sizes), rows_(pattern.size()), columns_(pattern.size()) {}

  /// Divides rows and columns by these powers of their largest entries. Returns how far from 1 the
  /// worst of those was.
  double sweep(double row_power, double column_power) {
    std::vector<double> of_row(rows_.size(), -HUGE_VAL);
    std::vector<double> of_column(rows_.size(), -HUGE_VAL);
    for_each_entry([&](int row, int column, double size) {
      of_row[row] = std::max(of_row[row], size);
      of_column[column] = std::max(of_column[column], size);
    });
    return std::max(divide(rows_, of_row, row_power), divide(columns_, of_column, column_power));
  }

  Equilibration result() const {
    int strong = 0;
    for_each_entry([&](int row, int column, double size) {
      if (row == column && size >= -3) ++strong;
    });
    return {rounded(rows_), rounded(columns_), static_cast<double>(strong) / pattern_->size()};
  }

 private:
  template <class Use>
  void for_each_entry(const Use& use) const {
    std::size_t entry = 0;
    for (int row = 0; row < pattern_->size(); ++row) {
      for (const int column : pattern_->row(row)) {
        use(row, column, sizes_[entry++] + rows_[row] + columns_[column]);
      }
    }
  }

  static double divide(std::span<double> scales, std::span<const double> largest, double power) {
    double worst = 0;
    for (std::size_t i = 0; i < scales.size(); ++i) {
      if (!std::isfinite(largest[i])) continue;
      scales[i] -= power * largest[i];
      worst = std::max(worst, std::abs(largest[i]));
    }
    return worst;
  }

  static std::vector<int> rounded(std::span<const double> scales) {
    std::vector<int> powers(scales.size());
    std::ranges::transform(scales, powers.begin(), [](double scale) { return std::lround(scale); });
    return powers;
  }

  const Pattern* pattern_;
  std::span<const double> sizes_;
  std::vector<double> rows_;
  std::vector<double> columns_;
};

/// Undoes any scaling of the equations.
Equilibration rows_then_columns(LogScaling scaling) {
  scaling.sweep(1, 0);
  scaling.sweep(0, 1);
  return scaling.result();
}

/// Ruiz's iteration, which keeps symmetry, and gives a positive definite matrix a unit diagonal.
/// Each sweep halves the distance, so the range of a double takes about a dozen.
Equilibration both_at_once(LogScaling scaling) {
  for (int sweep = 0; sweep < 16; ++sweep) {
    if (scaling.sweep(0.5, 0.5) < 0.5) break;
  }
  return scaling.result();
}

/// A dense row that is taken as a pivot early fills the factors, so it is made too small for that.
void shrink_dense_rows(const Pattern& pattern, std::span<int> row_powers) {
  const double dense = 10 * std::sqrt(pattern.size());
  for (int row = 0; row < pattern.size(); ++row) {
    const auto length = static_cast<double>(pattern.row(row).size());
    if (length > dense) row_powers[row] -= std::ilogb(length);
  }
}

}  // namespace

Equilibration equilibrate(const Pattern& pattern, std::span<const double> sizes) {
  // A strong diagonal allows the orderings with the least fill, so it decides between the two.
  Equilibration best = rows_then_columns({pattern, sizes});
  if (best.strong_diagonal < 1) {
    Equilibration other = both_at_once({pattern, sizes});
    if (other.strong_diagonal > best.strong_diagonal) best = std::move(other);
  }
  shrink_dense_rows(pattern, best.rows);
  return best;
}

}  // namespace sparsec
