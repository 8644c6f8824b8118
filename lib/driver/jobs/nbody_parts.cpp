#include "driver/jobs/nbody_parts.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "comm/exchange.hpp"
#include "core/text.hpp"
#include "driver/jobs/file_settings.hpp"
#include "driver/jobs/nbody_forecast.hpp"
#include "driver/jobs/nbody_models.hpp"
#include "driver/jobs/nbody_options.hpp"
#include "driver/jobs/part_settings.hpp"
#include "driver/jobs/potential_settings.hpp"
#include "driver/jobs/unit_settings.hpp"
#include "nbody/fault.hpp"
#include "nbody/placing.hpp"

namespace sparsec {
namespace {

using Share = std::vector<Particle>;

/// `check` trusts the header of a file with more particles on each rank: it may be on a login node.
constexpr GlobalIndex most_read_by_check = 10'000'000;

/// Empty for a table, which has to be read to be counted.
std::optional<GlobalIndex> stated_count(const Communicator& comm, const Settings& part) {
  if (!part.has("particles.file")) return part.get<std::int64_t>("particles.count");
  const auto counts = inspect_part(comm, part).counts;
  if (!counts) return std::nullopt;
  return std::reduce(counts->begin(), counts->end());
}

Share read_part(const Workplace& workplace, const Settings& part) {
  const Communicator& comm = *workplace.comm;
  const Units scale =
      conversion(units_of_file(part, inspect_part(comm, part)), units_of_run(*workplace.settings));
  Share share = read_particle_file(comm, part.get<std::string>("particles.file"),
                                   table_columns(part), *workplace.log);
  rescale(share, scale);
  return share;
}

/// The models of one group, or one that has none. `members` are indices of parts.
std::vector<Share> build_group(const Workplace& workplace, std::span<const int> members) {
  const Settings& settings = *workplace.settings;
  const NbodyOptions options = nbody_options(settings);
  const double g = options.law.gravitational_constant;
  std::vector<ModelPart> recipes;
  for (const int index : members) {
    const Settings& part = settings.parts()[index];
    const Units scale = conversion(units_of_part(part), options.units);
    recipes.push_back(
        {.settings = &part,
         .index = index,
         .length_scale = scale.length,
         .mass_scale = scale.mass,
         .softening = options.law.softenings[part.get<std::int64_t>("particles.type")],
         .kernel = options.law.kernel});
  }
  std::vector<ExternalField> fields;
  const auto group = recipes.front().settings->find<std::string>("particles.group");
  for (const Settings& potential : settings.potentials()) {
    if (!group || !potential.is("potential.group", *group)) continue;
    fields.push_back(external_field(potential, g));
    fields.back().centre = {};
  }
  return make_models(*workplace.comm, recipes, fields, g, *workplace.log);
}

/// Each part in the run's units, with its own ids, and not yet placed.
std::vector<Share> make_parts(const Workplace& workplace) {
  const std::span<const Settings> parts = workplace.settings->parts();
  std::vector<Share> shares(parts.size());
  std::map<std::pair<std::string, int>, std::vector<int>> groups;
  for (int index = 0; index < std::ssize(parts); ++index) {
    const Settings& part = parts[index];
    if (part.has("particles.file")) {
      shares[index] = read_part(workplace, part);
    } else {
      const auto group = part.find<std::string>("particles.group");
      groups[{group.value_or(""), group ? 0 : index}].push_back(index);
    }
  }
  for (const auto& [group, members] : groups) {
    std::vector<Share> built = build_group(workplace, members);
    for (std::size_t k = 0; k < members.size(); ++k) shares[members[k]] = std::move(built[k]);
  }
  return shares;
}

/// What is done alike to a file and to a model.
void finish_part(const Workplace& workplace, const Settings& part, Share& share) {
  place(share, {vector_of(part, "particles.rotate"), vector_of(part, "particles.position"),
                vector_of(part, "particles.velocity")});
  const auto given_type = part.find<std::int64_t>("particles.type");
  const bool is_tracer = part.get<bool>("particles.tracer");
  std::array<int, particle_types> present{};
  for (Particle& particle : share) {
    if (given_type) particle.label.type = static_cast<std::uint8_t>(*given_type);
    if (is_tracer) particle.mass = 0;
    present[particle.label.type] = 1;
  }
  workplace.comm->reduce_each(std::span<int>(present));
  for (int type = 0; type < particle_types; ++type) {
    if (present[type] > 0) require_softening(*workplace.settings, type);
  }
}

/// Moves the ids past those of all earlier parts if their range overlaps one of theirs.
Part number_part(const Workplace& workplace, const Settings& settings, Share& share,
                 std::span<const Part> earlier) {
  const Communicator& comm = *workplace.comm;
  Part part{settings.find<std::string>("particles.name").value_or(""),
            std::numeric_limits<std::uint64_t>::max(), 0, comm.partition_of(share.size()).total(),
            settings.find<std::string>("particles.group").value_or("")};
  for (const Particle& particle : share) {
    part.first_id = std::min(part.first_id, particle.id);
    part.last_id = std::max(part.last_id, particle.id);
  }
  part.first_id = comm.min(part.first_id);
  part.last_id = comm.max(part.last_id);
  const auto clash = std::ranges::find_if(earlier, [&](const Part& other) {
    return other.first_id <= part.last_id && part.first_id <= other.last_id;
  });
  if (clash == earlier.end()) return part;

  const std::uint64_t highest = std::ranges::max(earlier, {}, &Part::last_id).last_id;
  if (part.last_id - part.first_id >= std::numeric_limits<std::uint64_t>::max() - highest) {
    throw settings.error("particles.name",
                         "the ids of {} overlap those of {}, and 64 bits leave no room to offset "
                         "them; put the part with the highest ids last, or renumber it",
                         part.name, clash->name);
  }
  const std::uint64_t offset = highest - part.first_id + 1;
  for (Particle& particle : share) particle.id += offset;
  part.first_id += offset;
  part.last_id += offset;
  if (settings.has("particles.file")) {
    workplace.log->note("the ids of {} overlap those of {}, so they are offset by {}", part.name,
                        clash->name, offset);
  }
  return part;
}

Share join_shares(const Communicator& comm, std::vector<Share> shares) {
  if (shares.size() == 1) return spread_evenly(comm, std::move(shares.front()));
  Share all;
  all.reserve(std::transform_reduce(shares.begin(), shares.end(), std::size_t{0}, std::plus<>(),
                                    std::ranges::size));
  for (Share& share : shares) {
    all.insert(all.end(), share.begin(), share.end());
    share = Share();
  }
  return spread_evenly(comm, sort_across_ranks(comm, std::move(all), &Particle::id));
}

void require_apart(const Workplace& workplace, const Share& share, std::string_view source) {
  const TypedLaw law = nbody_options(*workplace.settings).law;
  if (const auto problem = find_coincidence(*workplace.comm, share, law)) {
    throw input_error("{}: {}", source, *problem);
  }
}

void require_some_output(const Workplace& workplace, const Share& share) {
  const auto types = nbody_options(*workplace.settings).snapshot.types;
  const auto is_written = [&](const Particle& particle) { return types[particle.label.type]; };
  if (workplace.comm->any(std::ranges::any_of(share, is_written))) return;
  throw workplace.settings->error(
      "output.types", "no particle has one of output.types, so the snapshots would be empty");
}

std::string describe_parts(std::span<const Part> parts) {
  std::vector<std::string> texts;
  for (const Part& part : parts) {
    texts.push_back(fmt::format("{} has ids {} to {}", part.name, part.first_id, part.last_id));
  }
  return fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace

StartingSystem load_particles(const Workplace& workplace) {
  const Communicator& comm = *workplace.comm;
  const Settings& settings = *workplace.settings;
  double count = 0;
  for (const Settings& part : settings.parts()) {
    count += static_cast<double>(stated_count(comm, part).value_or(0));
  }
  require_memory_for_particles(workplace, count);

  StartingSystem system;
  std::vector<Share> shares = make_parts(workplace);
  for (std::size_t k = 0; k < shares.size(); ++k) {
    finish_part(workplace, settings.parts()[k], shares[k]);
    system.parts.push_back(number_part(workplace, settings.parts()[k], shares[k], system.parts));
  }
  system.particles = join_shares(comm, std::move(shares));

  if (system.parts.size() > 1) {
    workplace.log->info("{}", describe_parts(system.parts));
    require_apart(workplace, system.particles, describe_parts(system.parts));
  } else if (const auto file = settings.find<std::string>("particles.file")) {
    require_apart(workplace, system.particles, *file);
  }
  require_some_output(workplace, system.particles);
  return system;
}

std::vector<GlobalIndex> count_particles(const Workplace& workplace) {
  const Communicator& comm = *workplace.comm;
  std::vector<GlobalIndex> counts;
  for (const Settings& part : workplace.settings->parts()) {
    const auto file = part.find<std::string>("particles.file");
    GlobalIndex count = stated_count(comm, part).value_or(0);
    if (file && count / comm.size() <= most_read_by_check) {
      Share share = read_part(workplace, part);
      finish_part(workplace, part, share);
      require_apart(workplace, share, *file);
      count = comm.partition_of(share.size()).total();
    }
    counts.push_back(count);
  }
  return counts;
}

}  // namespace sparsec
