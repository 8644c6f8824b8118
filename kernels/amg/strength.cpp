#include "kernels/amg/strength.hpp"

#include <algorithm>
#include <limits>

#include "kernels/sparse/row_loops.hpp"

namespace sparsec::kernels {
namespace {

/// A row whose couplings add up to less than this is left to the smoother.
constexpr float least_total = 0.15F;

template <class V>
class Couplings {
 public:
  SPARSEC_PORTABLE Couplings(const StrengthRule& rule, In<double> mode, std::size_t row)
      : measure_(rule.measure),
        mode_(mode.data()),
        factor_(measure_ == StrengthRule::Measure::pull && mode[row] != 0 ? -1 / mode[row] : 0) {}

  SPARSEC_PORTABLE float operator()(LocalIndex column, V value) const {
    using enum StrengthRule::Measure;
    if (measure_ == pull) return static_cast<float>(factor_ * mode_[column] * real_part(value));
    const auto norm = static_cast<float>(magnitude(value));
    return measure_ == block_norm ? std::sqrt(norm) : norm;
  }

 private:
  StrengthRule::Measure measure_;
  const double* mode_;
  double factor_;
};

}  // namespace

template <class V>
void CountStrong<V>::run(const Backend& backend, Views v) const {
  const CsrPattern& a = v.a.pattern;
  const auto count = SPARSEC_LAMBDA(std::size_t row) {
    if (row == a.rows()) {
      v.lengths[row] = 0;
      return;
    }
    const Couplings<V> coupling(rule, v.mode, row);
    const auto coupling_at = [&](LocalIndex entry) {
      return static_cast<float>(a.columns[entry] != row) *
             coupling(a.columns[entry], v.a.values[entry]);
    };
    float strongest = 0;
    float total = 0;  // twice that of the positive ones
    for (const LocalIndex entry : a.entries_of(row)) {
      const float value = coupling_at(entry);
      strongest = std::max(strongest, value);
      total += value + std::fabs(value);
    }
    const bool is_alone = total < 2 * least_total || a.length(row) > rule.longest;
    const float cut = is_alone ? std::numeric_limits<float>::infinity()
                               : std::max(rule.threshold, 1e-12F) * strongest;
    v.cuts[row] = cut;
    LocalIndex length = 1;
    for (const LocalIndex entry : a.entries_of(row)) length += coupling_at(entry) >= cut ? 1 : 0;
    v.lengths[row] = length;
  };
  for_each_walk(backend, a, a.rows() + 1, count);
}

template <class V>
void FillStrong<V>::run(const Backend& backend, Views v) const {
  const CsrPattern& a = v.a.pattern;
  const auto fill = SPARSEC_LAMBDA(std::size_t row) {
    const LocalIndex first = v.filtered.starts[row];
    const float cut = v.cuts[row];
    LocalIndex kept = 0;
    const Couplings<V> coupling(rule, v.mode, row);
    WideOf<V> weak{};
    for (const LocalIndex entry : a.entries_of(row)) {
      const LocalIndex column = a.columns[entry];
      const V value = v.a.values[entry];
      // Without branches: what is not kept goes to the diagonal's place.
      const auto is_other = static_cast<LocalIndex>(column != row);
      const LocalIndex is_kept = is_other & static_cast<LocalIndex>(coupling(column, value) >= cut);
      kept += is_kept;
      v.filtered.columns[first + is_kept * kept] = column;
      v.filtered.values[first + is_kept * kept] = value;
      if (!v.mode.empty()) weak += value * (v.mode[column] * (is_other - is_kept));
    }
    const bool lumps = !v.mode.empty() && v.mode[row] != 0;
    v.filtered.columns[first] = row;
    v.filtered.values[first] = lumps ? static_cast<V>(1.0 + weak / v.mode[row]) : V{1};
  };
  for_each_walk(backend, a, a.rows(), fill);
}

template <class V>
void SquareMagnitudes<V>::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.values.size(), SPARSEC_LAMBDA(std::size_t i) {
        v.squares[i] = static_cast<float>(squared_magnitude(v.values[i]));
      });
}

#define SPARSEC_INSTANTIATE(V)    \
  template struct CountStrong<V>; \
  template struct FillStrong<V>;  \
  template struct SquareMagnitudes<V>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
