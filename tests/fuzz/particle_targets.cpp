// What a reader accepts must be sound, agree with its header, and survive a conversion.
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "io/text_file.hpp"
#include "nbody/files/convert_particles.hpp"
#include "nbody/files/piece.hpp"
#include "tests/fuzz/hdf5_recipe.hpp"
#include "tests/fuzz/targets.hpp"

namespace sparsec::fuzz {
namespace {

bool is_sound_particle(const Particle& particle) {
  return is_finite(particle.position) && is_finite(particle.velocity) &&
         std::isfinite(particle.mass) && particle.mass >= 0 && particle.label.type < particle_types;
}

bool are_sound_facts(const ParticleFileFacts& facts) {
  const auto is_positive = [](double x) { return x > 0 && std::isfinite(x); };
  const Units units = facts.units.value_or(Units{1, 1, 1});
  return std::isfinite(facts.time.value_or(0)) &&
         std::ranges::all_of(std::array{units.length, units.velocity, units.mass,
                                        facts.gravitational_constant.value_or(1)},
                             is_positive) &&
         std::ranges::all_of(facts.softenings, [&](double x) { return x == 0 || is_positive(x); });
}

bool is_same_particle(const Particle& a, const Particle& b) {
  return a.id == b.id && a.label.type == b.label.type && a.mass == b.mass &&
         a.position == b.position && a.velocity == b.velocity;
}

void check_particle_conversion(const Trial& trial, const Path& path,
                               std::span<const Particle> original) {
  constexpr std::array names{"copy.txt", "copy.csv", "copy.hdf5"};
  const Path copy = trial.folder / names.at(trial.choose(names.size()));
  trial.must_succeed([&] {
    Log silent;
    convert_particles(*trial.comm, {path, copy}, silent);
    inspect_particle_file(*trial.comm, copy);
    trial.require(std::ranges::equal(read_particle_file(*trial.comm, copy, {}, silent), original,
                                     is_same_particle),
                  "a conversion keeps every particle");
  });
}

bool check_particle_file(const Trial& trial, const Path& path,
                         std::span<const Column> columns = {}) {
  const Communicator& comm = *trial.comm;
  const ParticleFileFacts facts = inspect_particle_file(comm, path);
  Log silent;
  const std::vector<Particle> particles = read_particle_file(comm, path, columns, silent);
  trial.require(are_sound_facts(facts), "the time, the units, G and the softenings are sound");
  trial.require(comm.sum(particles.size()) > 0, "there are particles");
  trial.require(std::ranges::all_of(particles, is_sound_particle), "the particles are sound");
  const std::vector<Particle> all = comm.gather_lists<Particle>(particles);
  trial.require(std::ranges::adjacent_find(all, std::greater_equal(), &Particle::id) == all.end(),
                "the ids rise");
  const TypeCounts counts = count_by_type(comm, particles);
  trial.require(facts.counts.value_or(counts) == counts, "the counts are those of the header");
  if (columns.empty()) check_particle_conversion(trial, path, particles);
  return true;
}

}  // namespace

/// A second section names the columns.
bool read_table(const Trial& trial) {
  const std::vector<std::string_view> sections = trial.sections();
  if (starts_like_snapshot(sections.front())) return false;
  std::vector<Column> columns;
  std::string_view rest = sections.size() > 1 ? sections[1] : "";
  for (std::string_view names = take_line(rest).value_or(""); !names.empty();) {
    columns.push_back(column_named(take_word(names)));
  }
  if (!columns.empty() && find_column_problem(columns)) return false;
  return check_particle_file(trial, trial.write("table", sections.front()), columns);
}

/// Each section is a piece.
bool read_gadget_binary(const Trial& trial) {
  if (!starts_gadget_binary(trial.input)) return false;
  int number = 0;
  for (const std::string_view piece : trial.sections()) {
    if (starts_gadget_hdf5(piece)) return false;
    trial.write(fmt::format("snap.{}", number++), piece);
  }
  return check_particle_file(trial, trial.folder / "snap.0");
}

/// Each section is the recipe of a piece. But of three, the first is the virtual file.
bool read_gadget_hdf5(const Trial& trial) {
  const std::vector<std::string_view> recipes = trial.sections();
  const auto path_of = [&](std::size_t k) {
    if (recipes.size() == 3 && k-- == 0) return trial.folder / "snap.hdf5";
    return trial.folder / fmt::format("snap.{}.hdf5", k);
  };
  bool is_slow = false;
  trial.comm->on_root([&] {
    for (std::size_t k = 0; k < recipes.size(); ++k) {
      is_slow = !write_recipe(path_of(k), recipes[k]) || is_slow;
    }
  });
  return !trial.comm->any(is_slow) && check_particle_file(trial, path_of(0));
}

/// A second section is the file of ids.
bool read_tipsy(const Trial& trial) {
  const std::vector<std::string_view> sections = trial.sections();
  if (!starts_tipsy(sections.front()) || starts_gadget_hdf5(sections.front())) return false;
  if (sections.size() > 1) trial.write("snap.iord", sections[1]);
  return check_particle_file(trial, trial.write("snap", sections.front()));
}

}  // namespace sparsec::fuzz
