#include "driver/jobs/nbody_options.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "driver/jobs/file_settings.hpp"
#include "driver/jobs/part_settings.hpp"
#include "driver/jobs/potential_settings.hpp"
#include "driver/jobs/time_options.hpp"
#include "driver/jobs/unit_settings.hpp"
#include "nbody/gravity/tuning.hpp"

namespace sparsec {
namespace {

using Words = std::vector<std::string>;

void check_tree_keys(const Settings& settings) {
  if (const double accuracy = settings.get<double>("gravity.accuracy");
      accuracy < TreeGoal::finest || accuracy > TreeGoal::coarsest) {
    throw settings.error("gravity.accuracy",
                         "gravity.accuracy must be from 1e-6 to 1e-2, but is {}; for exact forces, "
                         "use gravity.method = \"direct\"",
                         accuracy);
  }
  if (settings.is("gravity.method", "tree") && settings.is("gravity.kernel", "additive")) {
    throw settings.error("gravity.kernel",
                         "the tree has no expansion for gravity.kernel = \"additive\"; use "
                         "\"plummer\" or \"spline\", or gravity.method = \"direct\"");
  }
}

Scheme scheme_of(const Settings& settings) {
  if (settings.is("time.integrator", "hermite")) return Scheme::hermite;
  return settings.is("time.integrator", "euler") ? Scheme::euler : Scheme::leapfrog;
}

std::array<double, particle_types> softenings_of(const Settings& settings) {
  std::array<double, particle_types> softenings{};
  if (settings.holds<ByType>("gravity.softening")) {
    for (const auto& [type, length] : settings.get<ByType>("gravity.softening")) {
      softenings[type] = length;
    }
  } else {
    softenings.fill(settings.get<double>("gravity.softening"));
  }
  return softenings;
}

void complete_hermite(Settings& settings) {
  const auto insist = [&](std::string_view key, const std::string& word, std::string_view what) {
    if (!settings.is(key, "auto") && !settings.is(key, word)) {
      throw settings.error(key,
                           "{} is {}, but the hermite integrator needs {}; remove it, or use "
                           "leapfrog with time.adaptive = true",
                           key, settings.spelled(key), what);
    }
    settings.resolve(key, word);
  };
  insist("gravity.method", "direct", "direct summation");
  insist("gravity.precision", "double", "double precision");
  settings.resolve_if_absent("gravity.softening", 0.0);
  if (std::ranges::max(softenings_of(settings)) > 0) {
    insist("gravity.kernel", "plummer", "the plummer kernel");
  }
  if (!settings.get<bool>("time.adaptive")) {
    throw settings.error("time.adaptive",
                         "the hermite integrator always adapts its steps; remove time.adaptive");
  }
}

/// With individual steps a long time.dt looks harmless, but output does not come from substeps.
void advise_on_steps(const Settings& settings, Log& log) {
  if (!settings.get<bool>("time.adaptive")) {
    if (settings.spelled("time.eta") == find_key("time.eta")->fallback) return;
    log.note("time.eta has no effect without time.adaptive = true");
    return;
  }
  const TimeOptions times = time_options_of(settings);
  const double gap =
      std::min(std::abs(times.end - times.start), times.output_interval.value_or(HUGE_VAL));
  if (gap == 0 || gap >= 0.99 * std::abs(times.dt)) return;
  log.note(
      "time.dt is longer than the {:.6g} between snapshots, so each is integrated anew from the "
      "start of its step, and no checkpoint can save that work; set time.dt no longer than that",
      gap);
}

void complete_scheme(Settings& settings) {
  const Scheme scheme = scheme_of(settings);
  settings.resolve_if_absent("time.adaptive", scheme == Scheme::hermite);
  if (scheme == Scheme::hermite) complete_hermite(settings);
  if (scheme == Scheme::euler && settings.get<bool>("time.adaptive")) {
    throw settings.error("time.adaptive",
                         "the euler integrator has no adaptive steps; use leapfrog or hermite");
  }
  settings.require("gravity.softening", "give the softening length, or 0 for none");
}

TypedLaw force_law(const Settings& settings) {
  return {settings.get<double>("gravity.G"), softenings_of(settings),
          softening_kernel_names.at(settings.get<std::string>("gravity.kernel"))};
}

SnapshotOptions snapshot_options(const Settings& settings) {
  const auto wants = [&](std::string_view field) {
    return std::ranges::count(settings.get<Words>("output.fields"), field) > 0;
  };
  SnapshotOptions options{.with_acceleration = wants("acceleration"),
                          .with_potential = wants("potential"),
                          .units = units_of_run(settings),
                          .single_precision = settings.is("output.precision", "single")};
  if (const auto types = settings.find<std::vector<std::int64_t>>("output.types")) {
    options.types.fill(false);
    for (const std::int64_t type : *types) options.types[type] = true;
  }
  return options;
}

}  // namespace

void complete_nbody_settings(const Communicator& comm, Settings& settings, Log& log) {
  using enum Key::Scope;
  settings.complete(std::array{all, timed, nbody}, "an N-body run");
  complete_part_settings(settings);
  complete_potential_settings(settings);
  complete_scheme(settings);
  for (const Settings& part : settings.parts()) {
    if (const auto type = part.find<std::int64_t>("particles.type")) {
      require_softening(settings, static_cast<int>(*type));
    }
  }
  check_tree_keys(settings);

  complete_from_files(comm, settings, log);
  const auto units = units_of_run(settings);
  complete_time_settings(settings,
                         std::to_array<std::string_view>({"leapfrog", "euler", "hermite"}),
                         units ? std::optional(units->time()) : std::nullopt);
  advise_on_steps(settings, log);
}

void require_softening(const Settings& settings, int type) {
  if (settings.holds<ByType>("gravity.softening") &&
      !settings.get<ByType>("gravity.softening").contains(type)) {
    throw settings.error("gravity.softening",
                         "there are particles of type {0}, but gravity.softening has no length for "
                         "them; add one, like {0} = 0.01, or {0} = 0 for none",
                         type);
  }
  if (scheme_of(settings) == Scheme::leapfrog && settings.get<bool>("time.adaptive") &&
      softenings_of(settings)[type] == 0) {
    throw settings.error("gravity.softening",
                         "time.adaptive takes each step from the softening length, which is 0 for "
                         "the particles of type {}; raise gravity.softening, or use "
                         "time.integrator = \"hermite\"",
                         type);
  }
}

NbodyOptions nbody_options(const Settings& settings) {
  std::vector<ExternalField> fields;
  std::vector<std::string> field_groups;
  for (const Settings& potential : settings.potentials()) {
    fields.push_back(external_field(potential, settings.get<double>("gravity.G")));
    field_groups.push_back(potential.find<std::string>("potential.group").value_or(""));
  }
  return {
      .method = force_method_names.find(settings.get<std::string>("gravity.method")),
      .law = force_law(settings),
      .accuracy = settings.get<double>("gravity.accuracy"),
      .precision = precision_names.find(settings.get<std::string>("gravity.precision")),
      .scheme = scheme_of(settings),
      .adaptive = settings.get<bool>("time.adaptive"),
      .eta = settings.get<double>("time.eta"),
      .external_fields = fields,
      .field_groups = field_groups,
      .units = units_of_run(settings),
      .snapshot = snapshot_options(settings),
      .lagrangian_fractions = settings.get<std::vector<double>>("output.lagrangian_fractions"),
      .energy_warning = settings.get<double>("output.energy_warning"),
  };
}

ForceMethod choose_method(const NbodyOptions& options, GlobalIndex count, GlobalIndex sources,
                          Worker worker) {
  return options.method.value_or(
      faster_method(options.law.kernel, options.accuracy, count, sources, worker));
}

}  // namespace sparsec
