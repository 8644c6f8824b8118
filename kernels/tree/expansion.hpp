// The expansions on offer, and how their coefficients are stored.
//
// Of order P, a cell-to-cell interaction keeps the terms whose degrees in the source and in the
// target add up to P or less, so the force's error goes as the opening angle to the power P.
// Coefficients are taken in units of their cell's radius, which keeps them within the range of a
// float for cells of any size.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <stdexcept>
#include <utility>

#include "core/scalar.hpp"
#include "kernels/gravity/frame.hpp"
#include "kernels/tree/cells.hpp"
#include "kernels/tree/terms.hpp"

namespace sparsec::kernels {

/// Sixteen bytes of coefficients, whose type and meaning depend on the Expansion.
struct alignas(16) Packed {
  std::array<std::byte, 16> bytes;
};

/// A source's mass, then for each term n of degree 2 to P - 1 the mass-weighted mean of w^n / n!,
/// where w = (centre - position) / radius. About the centre of mass there is no dipole.
template <class V, int P>
struct alignas(std::max<std::size_t>(16, alignof(V))) Moments {
  static constexpr int dipole_terms = 3;
  static constexpr int count = terms_up_to(P - 1) - dipole_terms;
  V values[count];
};

/// The sum of m / r at a target's centre, then its derivatives of degree n times radius^(n - 1).
template <class V, int P>
struct alignas(std::max<std::size_t>(16, alignof(V))) Local {
  static constexpr int count = terms_up_to(P);
  V values[count];
};

template <class Row>
SPARSEC_PORTABLE In<Row> rows_of(In<Packed> packed) {
  return {reinterpret_cast<const Row*>(packed.data()), packed.size_bytes() / sizeof(Row)};
}

template <class Row>
SPARSEC_PORTABLE Out<Row> rows_of(Out<Packed> packed) {
  return {reinterpret_cast<Row*>(packed.data()), packed.size_bytes() / sizeof(Row)};
}

struct Expansion {
  int order;
  Precision precision;

  /// Calls `use.template operator()<Real, P>()`. Each pair on this list lengthens the build.
  template <class Use>
  auto visit(const Use& use) const {
    if (precision == Precision::float32) {
      if (order == 4) return use.template operator()<float, 4>();
      if (order == 5) return use.template operator()<float, 5>();
      if (order == 6) return use.template operator()<float, 6>();
    } else {
      if (order == 5) return use.template operator()<double, 5>();
      if (order == 7) return use.template operator()<double, 7>();
    }
    throw std::logic_error("there is no expansion of this order and precision");
  }

  /// In units of Packed.
  std::size_t moments_length() const {
    return visit([&]<class Real, int P>() { return sizeof(Moments<Real, P>) / sizeof(Packed); });
  }
  std::size_t local_length() const {
    return visit([&]<class Real, int P>() { return sizeof(Local<Real, P>) / sizeof(Packed); });
  }
};

/// What the kernels that compute fields share. It is the same on all ranks.
struct FieldSettings {
  Expansion expansion;
  SofteningClasses classes;
  double gravitational_constant;
  /// Units that keep single precision within its range; powers of two.
  double per_length;
  double per_mass;

  SPARSEC_PORTABLE Frame frame_at(Vec3 origin) const { return {origin, per_length, per_mass}; }

  template <class Real>
  SPARSEC_PORTABLE Field field(const Pull<Real>& pull) const {
    return frame_at({}).field(pull, {gravitational_constant});
  }

  /// In these units.
  SPARSEC_PORTABLE double softening(int softening_class) const {
    return per_length * classes.lengths[softening_class];
  }
};

/// Where a point of a target lies from a source's centre, in the units of FieldSettings.
template <class V>
struct Bearing {
  V x, y, z;
  V source_radius;
  V softening;
};

/// The cells that act, with what they hold: this rank's tree, or the parts of the others' trees.
struct SourcesView {
  In<Source> cells;
  In<Packed> moments;
  In<Body> bodies;
};

}  // namespace sparsec::kernels
