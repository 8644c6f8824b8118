#include "nbody/files/gadget_attributes.hpp"

#include <algorithm>
#include <cmath>

namespace sparsec {
namespace {

using AttributeNames = std::initializer_list<const char*>;

/// The first positive value under any of these names, in any group where a code keeps such things;
/// else 0. Of a list, such as SWIFT's three sides of the box, it is the greatest.
double positive_attribute(const Hdf5Arrays& file, AttributeNames names) {
  for (const char* group : {"/Units/", "/Header/", "/Parameters/", "/Cosmology/", "/RuntimePars/",
                            "/PhysicalConstants/InternalUnits/"}) {
    if (!file.has_group(group)) continue;
    for (const char* name : names) {
      const std::vector<double> values = file.reals(group, name);
      const double value = values.empty() ? 0 : std::ranges::max(values);
      if (value > 0 && std::isfinite(value)) return value;
    }
  }
  return 0;
}

std::optional<Units> stored_units(const Hdf5Arrays& file) {
  const auto find = [&](AttributeNames names) { return positive_attribute(file, names); };
  Units units{find({"UnitLength_in_cm", "UnitLength_In_CGS", "Unit length in cgs (U_L)"}),
              find({"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"}),
              find({"UnitMass_in_g", "UnitMass_In_CGS", "Unit mass in cgs (U_M)"})};
  const double time = find({"UnitTime_in_s", "Unit time in cgs (U_t)"});
  if (units.velocity == 0 && time > 0) units.velocity = units.length / time;
  if (units.length == 0 || !std::isnormal(units.velocity) || units.mass == 0) return std::nullopt;
  return units;
}

Cosmology stored_cosmology(const Hdf5Arrays& file) {
  const auto find = [&](AttributeNames names) { return positive_attribute(file, names); };
  // GADGET-4 and AREPO list the options that they were built with.
  const bool periodic = find({"PeriodicBoundariesOn", "InitialConditions:periodic"}) > 0 ||
                        file.has_attribute("/Config/", "PERIODIC");
  return {.comoving = find({"ComovingIntegrationOn", "Cosmological run"}) > 0,
          .periodic = periodic && !file.has_attribute("/Config/", "GRAVITY_NOT_PERIODIC"),
          .box_size = find({"BoxSize"}),
          .redshift = find({"Redshift"}),
          .matter_density = find({"Omega0", "Omega_Matter", "Omega_m"}),
          .vacuum_density = find({"OmegaLambda", "Omega_Lambda", "Omega_lambda"}),
          .hubble_parameter = find({"HubbleParam", "h"})};
}

void add_units(Hdf5Contents& contents, const Units& units) {
  contents.add_value("Units", "UnitLength_in_cm", units.length);
  contents.add_value("Units", "UnitVelocity_in_cm_per_s", units.velocity);
  contents.add_value("Units", "UnitMass_in_g", units.mass);
  contents.add_value("Units", "UnitTime_in_s", units.time());
}

/// Readers want a redshift and a box. Any further cosmology makes them take the units as comoving.
void add_cosmology(Hdf5Contents& contents, const ParticleFileFacts& facts) {
  const Cosmology& cosmology = facts.cosmology;
  contents.add_value("Header", "Redshift", facts.cosmological ? cosmology.redshift : 0.0);
  contents.add_value("Header", "BoxSize", cosmology.box_size);
  if (cosmology.comoving) contents.add_value("Header", "ComovingIntegrationOn", std::int32_t{1});
  if (cosmology.periodic) contents.add_value("Header", "PeriodicBoundariesOn", std::int32_t{1});
  if (!facts.cosmological || cosmology.matter_density == 0) return;
  contents.add_value("Header", "Omega0", cosmology.matter_density);
  contents.add_value("Header", "OmegaLambda", cosmology.vacuum_density);
  contents.add_value("Header", "HubbleParam", cosmology.hubble_parameter);
}

}  // namespace

ParticleFileFacts read_gadget_attributes(const Hdf5Arrays& file) {
  const bool is_swift = file.has_attribute("/Units/", "Unit length in cgs (U_L)");
  ParticleFileFacts facts{.format = is_swift ? "SWIFT HDF5" : "GADGET HDF5",
                          .is_gadget = true,
                          .units = stored_units(file),
                          .cosmology = stored_cosmology(file)};
  if (const auto time = file.reals("/Header/", "Time"); !time.empty()) facts.time = time.front();
  const double constant = positive_attribute(
      file, {"G", "GravityConstantInternal", "Gravitational_Constant_In_Code_Units", "newton_G"});
  if (constant > 0) facts.gravitational_constant = constant;
  std::vector<double> softenings = file.reals("/Header/", "SofteningByType");
  softenings.resize(particle_types);
  std::ranges::copy(softenings, facts.softenings.begin());
  return facts;
}

void add_gadget_attributes(Hdf5Contents& contents, const ParticleFileFacts& facts,
                           const TypeCounts& counts, bool single_precision) {
  std::array<std::uint32_t, particle_types> low_words{};
  std::array<std::uint32_t, particle_types> high_words{};
  double greatest_softening = 0;
  for (int type = 0; type < particle_types; ++type) {
    low_words[type] = static_cast<std::uint32_t>(counts[type]);
    high_words[type] = static_cast<std::uint32_t>(counts[type] >> 32U);
    if (counts[type] > 0) greatest_softening = std::max(greatest_softening, facts.softenings[type]);
  }
  const double time = facts.time.value_or(0);
  contents.add_array<std::int64_t>("Header", "NumPart_ThisFile", counts);
  contents.add_array<std::uint32_t>("Header", "NumPart_Total", low_words);
  contents.add_array<std::uint32_t>("Header", "NumPart_Total_HighWord", high_words);
  contents.add_array<double>("Header", "MassTable", std::array<double, particle_types>{});
  contents.add_value("Header", "Time", time);
  contents.add_value("Header", "NumFilesPerSnapshot", std::int32_t{1});
  contents.add_value("Header", "Flag_DoublePrecision", std::int32_t{single_precision ? 0 : 1});
  if (facts.gravitational_constant) {
    contents.add_value("Header", "G", *facts.gravitational_constant);
  }
  contents.add_value("Header", "Softening", greatest_softening);
  contents.add_array<double>("Header", "SofteningByType", facts.softenings);
  add_cosmology(contents, facts);
  if (!facts.units) return;
  add_units(contents, *facts.units);
  // pynbody takes the time from this alone. In a cosmological file, Time may be the scale factor.
  if (!facts.cosmological) {
    contents.add_value("Header", "Time_GYR", time * facts.units->time() / (1e9 * cgs::year));
  }
}

}  // namespace sparsec
