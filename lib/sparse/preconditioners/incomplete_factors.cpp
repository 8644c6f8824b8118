#include "sparse/preconditioners/incomplete_factors.hpp"

#include <cmath>
#include <limits>

#include "sparse/halo_columns.hpp"

namespace sparsec {
namespace {

template <class T>
Triangle<T> conjugate_transpose(const Triangle<T>& from) {
  Triangle<T> to{std::vector<LocalIndex>(from.size() + 1), from.columns, from.values};
  for (const LocalIndex column : from.columns) ++to.row_starts[column + 1];
  std::partial_sum(to.row_starts.begin(), to.row_starts.end(), to.row_starts.begin());
  std::vector<LocalIndex> next = to.row_starts;
  for (LocalIndex row = 0; row < from.size(); ++row) {
    for (const LocalIndex entry : from.entries_of(row)) {
      const LocalIndex place = next[from.columns[entry]]++;
      to.columns[place] = row;
      to.values[place] = conjugate(from.values[entry]);
    }
  }
  return to;
}

/// Gaussian elimination row by row, which drops whatever falls outside the pattern.
template <class T>
class Factorisation {
 public:
  Factorisation(const MatrixRows<T>& matrix, bool definite)
      : definite_(definite),
        diagonal_(matrix.size()),
        row_sizes_(matrix.size()),
        slots_(matrix.size()) {
    for (std::size_t row = 0; row < matrix.size(); ++row) take_row(matrix, row);
    if (definite) factors_.upper = conjugate_transpose(factors_.lower);
    factors_.inverse_pivots.resize(matrix.size());
    const auto has_sign = [&](double sign) {
      return std::ranges::all_of(diagonal_, [&](T entry) { return sign * real_part(entry) > 0; });
    };
    keeps_signs_ = definite && (has_sign(1) || has_sign(-1));
  }

  /// False if it needs a larger shift. It can be called once.
  bool run(double shift) {
    factors_.shift = shift;
    for (LocalIndex row = 0; row < diagonal_.size(); ++row) {
      const T given = diagonal_[row];
      const auto growth =
          static_cast<RealOf<T>>(shift * (keeps_signs_ ? magnitude(given) : row_sizes_[row]));
      T pivot = given == T{} ? T{growth} : given + growth * (given / magnitude(given));
      eliminate(row, pivot);
      if (!accept(row, pivot)) return false;
    }
    if (definite_) {
      for (T& inverse : factors_.inverse_pivots) inverse = magnitude(inverse);
    }
    return true;
  }

  IncompleteFactors<T> take() { return std::move(factors_); }

 private:
  void take_row(const MatrixRows<T>& matrix, std::size_t row) {
    for (const std::size_t entry : matrix.entries_of(row)) {
      const T value = matrix.values[entry];
      row_sizes_[row] = std::max(row_sizes_[row], magnitude(value));
      if (!is_local(matrix, matrix.columns[entry])) continue;
      const auto column = static_cast<LocalIndex>(matrix.columns[entry] - matrix.first_row);
      if (column == row) {
        diagonal_[row] = value;
      } else if (column < row || !definite_) {
        Triangle<T>& side = column < row ? factors_.lower : factors_.upper;
        side.columns.push_back(column);
        side.values.push_back(value);
      }
    }
    if (row_sizes_[row] == 0) row_sizes_[row] = 1;
    for (Triangle<T>* side : {&factors_.lower, &factors_.upper})
      side->row_starts.push_back(side->columns.size());
  }

  void eliminate(LocalIndex row, T& pivot) {
    own_columns_.assign(1, row);
    slots_[row] = &pivot;
    for (Triangle<T>* side : {&factors_.lower, &factors_.upper}) {
      for (const LocalIndex entry : side->entries_of(row)) {
        own_columns_.push_back(side->columns[entry]);
        slots_[side->columns[entry]] = &side->values[entry];
      }
    }
    for (const LocalIndex entry : factors_.lower.entries_of(row)) {
      const LocalIndex earlier = factors_.lower.columns[entry];
      subtract(factors_.lower.values[entry], earlier);
      factors_.lower.values[entry] *= factors_.inverse_pivots[earlier];
    }
    for (const LocalIndex column : own_columns_) slots_[column] = nullptr;
  }

  /// Takes a multiple of an earlier row of U from the present row.
  void subtract(T multiple, LocalIndex earlier) {
    const Triangle<T>& upper = factors_.upper;
    const auto entries = upper.entries_of(earlier);
    if (entries.size() < 16 * own_columns_.size()) {
      for (const LocalIndex entry : entries) {
        if (T* slot = slots_[upper.columns[entry]]) *slot -= multiple * upper.values[entry];
      }
      return;
    }
    // Walking along a dense row for each short one would take quadratic time.
    const auto columns = std::span(upper.columns).subspan(entries.front(), entries.size());
    for (const LocalIndex column : own_columns_) {
      const auto found = std::ranges::lower_bound(columns, column);
      if (found == columns.end() || *found != column) continue;
      *slots_[column] -= multiple * upper.values[entries[found - columns.begin()]];
    }
  }

  /// A pivot is measured against its diagonal entry, so that the columns' units make no difference.
  bool accept(LocalIndex row, T pivot) {
    const double tiny = std::sqrt(std::numeric_limits<RealOf<T>>::epsilon()) / 100;
    if (!is_finite(pivot) || magnitude(pivot) * tiny > row_sizes_[row]) return false;
    if (definite_) pivot = static_cast<RealOf<T>>(real_part(pivot));
    if (keeps_signs_) {
      if (real_part(pivot) / real_part(diagonal_[row]) < tiny) return false;
    } else if (magnitude(pivot) <= tiny * magnitude(diagonal_[row]) || !is_finite(T{1} / pivot)) {
      pivot = row_sizes_[row];
      ++factors_.replaced_pivots;
    }
    factors_.inverse_pivots[row] = T{1} / pivot;
    for (const LocalIndex entry : factors_.upper.entries_of(row))
      factors_.upper.values[entry] *= factors_.inverse_pivots[row];
    return true;
  }

  bool definite_;
  /// The matrix may be definite, so each pivot must have its diagonal entry's sign.
  bool keeps_signs_;
  IncompleteFactors<T> factors_;
  std::vector<T> diagonal_;
  std::vector<RealOf<T>> row_sizes_;
  std::vector<T*> slots_;  ///< by column, the present row's entries
  std::vector<LocalIndex> own_columns_;
};

}  // namespace

template <class T>
IncompleteFactors<T> factor_incompletely(const MatrixRows<T>& matrix, bool definite) {
  constexpr int most_tries = 20;
  for (int tries = 0; tries < most_tries; ++tries) {
    Factorisation<T> factorisation(matrix, definite);
    if (factorisation.run(tries == 0 ? 0 : std::pow(4, tries - 1) / 1000))
      return factorisation.take();
  }
  throw input_error(
      "ilu0 fails on this matrix however its diagonal is shifted; try another "
      "solver.preconditioner");
}

#define SPARSEC_INSTANTIATE(T) \
  template IncompleteFactors<T> factor_incompletely(const MatrixRows<T>&, bool);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
