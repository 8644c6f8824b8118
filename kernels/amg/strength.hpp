// Which couplings of a matrix with a unit diagonal are strong.
#pragma once

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

struct StrengthRule {
  enum class Measure {
    /// The part of the row's mode that the column makes up for. So a node beside a far stiffer
    /// region follows it, but not the reverse, and an entry of the wrong sign is never strong.
    pull,
    size,        ///< |a|
    block_norm,  ///< of entries that are the squared norms of blocks
  };

  Measure measure;
  float threshold;     ///< as a part of the row's strongest coupling
  LocalIndex longest;  ///< a longer row gets no strong couplings, since it would join everything
};

/// The least coupling that is strong in each row, and the lengths of the filtered rows, then a 0.
/// A row whose diagonal dominates it by far has no strong couplings: smoothing alone solves it.
template <class V>
struct CountStrong {
  static constexpr const char* name = "count strong";
  StrengthRule rule;

  struct Views {
    CsrView<V> a;
    In<double> mode;  ///< for `pull`
    Out<float> cuts;
    Out<LocalIndex> lengths;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// Keeps the diagonal, which comes first, and the strong couplings. If a mode is given, the
/// diagonal takes up the weak ones so that the product with that mode stays the same.
template <class V>
struct FillStrong {
  static constexpr const char* name = "fill strong";
  StrengthRule rule;

  struct Views {
    CsrView<V> a;
    In<double> mode;
    In<float> cuts;
    CsrRoom<V> filtered;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

template <class V>
struct SquareMagnitudes {
  static constexpr const char* name = "square magnitudes";

  struct Views {
    In<V> values;
    Out<float> squares;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
