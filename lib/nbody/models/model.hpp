#pragma once

#include <optional>

#include "core/sizes.hpp"
#include "nbody/models/exponential_disk.hpp"
#include "nbody/models/kroupa.hpp"

namespace sparsec {

/// One part of a star cluster or galaxy.
struct ParticleModel {
  enum class Kind { plummer, hernquist, king, uniform_sphere, disk };

  Kind kind;
  GlobalIndex count = 0;
  double mass = 1;
  double scale_radius = 1;
  std::uint64_t seed = 1;
  std::optional<KroupaMasses> mass_function;  ///< without one, the masses are equal
  bool tracer = false;                        ///< it pulls on nothing, unless nothing else pulls
  SofteningCloud softening{};

  double cutoff = 100;      ///< hernquist: its edge, in scale radii
  double w0 = 6;            ///< king
  double virial_ratio = 0;  ///< uniform_sphere
  double thickness = 0.2;   ///< disk: its scale height over its scale length
  double toomre_q = 1.5;    ///< disk

  /// Its mass by distance from the centre, in units of its own mass and scale radius.
  Sphere sphere() const;

  ModelSizes sizes() const;
};

}  // namespace sparsec
