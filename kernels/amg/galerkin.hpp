// The product R A P, a row at a time: the row of R A is summed in a table, and meets P at once. So
// nothing in between is stored, and nothing is sorted. A row's columns stand in no order, but in
// the same one in every run.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/sparse/csr.hpp"

namespace sparsec::kernels {

template <class V>
struct GalerkinFactors {
  CsrView<V> r;
  CsrView<V> a;
  CsrView<V> p;
};

/// The CPU cannot count the entries much faster than it can sum them, so it does both at once and
/// keeps runs of finished rows here.
template <class V>
struct FinishedRows {
  std::size_t first = 0;
  std::vector<LocalIndex> columns;
  std::vector<V> values;
};

/// The lengths of the product's rows, then a 0, and their total. Once the total is above `most`,
/// the remaining lengths may be left unset.
template <class V>
struct CountGalerkin {
  static constexpr const char* name = "count Galerkin";
  std::size_t columns;  ///< of P
  unsigned alike;       ///< R's rows come in groups of so many, which have the same columns
  std::uint64_t most;
  std::vector<FinishedRows<V>>* finished;

  struct Views {
    GalerkinFactors<V> factors;
    Out<LocalIndex> lengths;
    Out<std::uint64_t> total;
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;
};

template <class V>
struct FillGalerkin {
  static constexpr const char* name = "fill Galerkin";
  const std::vector<FinishedRows<V>>* finished;

  struct Views {
    GalerkinFactors<V> factors;
    CsrRoom<V> product;
  };
  void run(const Cpu& cpu, Views v) const;
  void run(const Cuda& cuda, Views v) const;
};

}  // namespace sparsec::kernels
