#include "driver/jobs/potential_settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "driver/jobs/part_settings.hpp"

namespace sparsec {
namespace {

using FieldModel = ExternalField::Model;

struct NamedField {
  std::string_view name;
  FieldModel model;
  std::array<std::string_view, 3> parameters;  ///< the first sets the strength
};

constexpr auto named_fields = std::to_array<NamedField>({
    {"point", FieldModel::point, {"mass"}},
    {"plummer", FieldModel::plummer, {"mass", "scale_radius"}},
    {"hernquist", FieldModel::hernquist, {"mass", "scale_radius"}},
    {"nfw", FieldModel::nfw, {"scale_mass", "scale_radius"}},
    {"miyamoto-nagai", FieldModel::miyamoto_nagai, {"mass", "scale_radius", "scale_height"}},
    {"logarithmic", FieldModel::logarithmic, {"velocity", "scale_radius", "flattening"}},
});

const NamedField& named_field(const Settings& potential) {
  return *std::ranges::find(named_fields, potential.get<std::string>("potential.model"),
                            &NamedField::name);
}

void complete_parameters(Settings& potential) {
  potential.require(
      "potential.model",
      fmt::format("give one of {}", fmt::join(find_key("potential.model")->choice_list(), ", ")));
  const auto& [name, model, parameters] = named_field(potential);
  if (model == FieldModel::logarithmic) {
    potential.resolve_if_absent("potential.scale_radius", 0.0);
    potential.resolve_if_absent("potential.flattening", 1.0);
  }
  const std::span used(parameters.begin(), std::ranges::find(parameters, ""));
  const std::string takes = fmt::format("the model {} takes {}", name, fmt::join(used, ", "));
  for (const std::string_view leaf :
       {"mass", "scale_mass", "scale_radius", "scale_height", "velocity", "flattening"}) {
    const std::string key = fmt::format("potential.{}", leaf);
    if (potential.has(key) && std::ranges::count(used, leaf) == 0) {
      throw potential.error(key, "{} has no meaning here; {}", key, takes);
    }
  }
  for (const std::string_view leaf : used)
    potential.require(fmt::format("potential.{}", leaf), takes);

  const bool may_lack_core =
      model == FieldModel::logarithmic || model == FieldModel::miyamoto_nagai;
  if (!may_lack_core && potential.find<double>("potential.scale_radius") == 0.0) {
    throw potential.error("potential.scale_radius",
                          "potential.scale_radius must be above 0 for the model {}", name);
  }
}

/// A group is in equilibrium with a fixed field only while it rests at its centre, the same way up.
void follow_group(Settings& potential, std::span<const Settings> parts) {
  const auto& group = potential.get<std::string>("potential.group");
  const auto part = std::ranges::find_if(
      parts, [&](const Settings& each) { return each.is("particles.group", group); });
  if (part == parts.end()) {
    throw potential.error("potential.group",
                          "no part has the group {0}; write group = {0} in the [[particles]] that "
                          "are to be in equilibrium with this potential",
                          in_quotes(group));
  }
  const auto refusal = [&](std::string_view key, std::string_view why) {
    return part->error(key,
                       "{} is {}, but the group {} is in equilibrium with the potential at {}, {}; "
                       "remove this, or potential.group",
                       key, part->spelled(key), group, potential.origin("potential.group"), why);
  };
  potential.resolve_if_absent("potential.position",
                              part->get<std::vector<double>>("particles.position"));
  const ExternalField field = external_field(potential, 1);
  if (field.centre != vector_of(*part, "particles.position")) {
    throw refusal("particles.position", "which lies at " + potential.spelled("potential.position"));
  }
  if (vector_of(*part, "particles.velocity") != Vec3{}) {
    throw refusal("particles.velocity", "which cannot move");
  }
  const Vec3 angles = vector_of(*part, "particles.rotate");
  const bool is_flattened = field.model == FieldModel::miyamoto_nagai || field.flattening != 1;
  if (is_flattened && (std::fmod(angles.x, 180) != 0 || std::fmod(angles.y, 180) != 0)) {
    throw refusal("particles.rotate", "whose axis is always z");
  }
}

}  // namespace

void complete_potential_settings(Settings& settings) {
  require_distinct_names(settings.potentials(), "potential.name");
  for (Settings& potential : settings.potentials()) {
    complete_parameters(potential);
    if (potential.has("potential.group")) follow_group(potential, settings.parts());
    potential.resolve_if_absent("potential.position", std::vector<double>(3, 0.0));
  }
}

ExternalField external_field(const Settings& potential, double gravitational_constant) {
  const auto& [name, model, parameters] = named_field(potential);
  const double amount = potential.get<double>(fmt::format("potential.{}", parameters.front()));
  return {.model = model,
          .strength = amount * (model == FieldModel::logarithmic ? amount : gravitational_constant),
          .scale_radius = potential.find<double>("potential.scale_radius").value_or(0),
          .scale_height = potential.find<double>("potential.scale_height").value_or(0),
          .flattening = potential.find<double>("potential.flattening").value_or(1),
          .centre = vector_of(potential, "potential.position")};
}

}  // namespace sparsec
