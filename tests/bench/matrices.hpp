// The matrices that products are timed on. Their values are random, so that no format can gain from
// a model's repeats.
#pragma once

#include <string>
#include <variant>

#include "sparse/matrix_rows.hpp"

namespace sparsec::bench {

/// A model on a cube of this side; "blocks2" to "blocks6", which are poisson27 with blocks for
/// entries; or "graph" with 2^size rows whose lengths follow a power law.
struct MatrixCase {
  std::string name;
  GlobalIndex size;

  std::string label() const { return name + "_" + std::to_string(size); }
  unsigned block_side() const {
    if (name.starts_with("blocks")) return name.back() - '0';
    return name == "elasticity" ? 3 : 1;
  }
  bool operator==(const MatrixCase& other) const = default;
};

using AnyRows = std::variant<MatrixRows<double>, MatrixRows<Complex>>;

/// The last one asked for is kept, so that all codes are timed on it in turn.
const AnyRows& rows_of(const MatrixCase& which);

/// Registers cuSPARSE's products of this matrix, if it was found.
void register_peer_products(const MatrixCase& which);

}  // namespace sparsec::bench
