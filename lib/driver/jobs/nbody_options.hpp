// From the settings of an N-body run to plain options.
#pragma once

#include <optional>
#include <vector>

#include "core/scalar.hpp"
#include "driver/jobs/jobs.hpp"
#include "kernels/gravity/external_field.hpp"
#include "nbody/files/snapshot.hpp"
#include "nbody/gravity/choice.hpp"
#include "nbody/integrators/integrator.hpp"
#include "nbody/units.hpp"

namespace sparsec {

struct NbodyOptions {
  std::optional<ForceMethod> method;  ///< empty for "auto", like the precision
  TypedLaw law;     ///< a type that was given no softening has 0, and no particles
  double accuracy;  ///< of the tree's forces, at the 99th percentile
  std::optional<Precision> precision;
  Scheme scheme;
  bool adaptive;  ///< each particle has its own step; always so with Hermite's scheme
  double eta;
  std::vector<ExternalField> external_fields;
  std::vector<std::string> field_groups;  ///< that each of those belongs to; empty for none
  std::optional<Units> units;
  SnapshotOptions snapshot;
  std::vector<double> lagrangian_fractions;  ///< in rising order
  double energy_warning;
};

void complete_nbody_settings(const Communicator& comm, Settings& settings, Log& log);

/// Throws unless particles of this type have a softening that the integrator can work with.
void require_softening(const Settings& settings, int type);

NbodyOptions nbody_options(const Settings& settings);

/// The method that was asked for, or else the faster. `sources` of the particles have mass.
ForceMethod choose_method(const NbodyOptions& options, GlobalIndex count, GlobalIndex sources,
                          Worker worker);

}  // namespace sparsec
