#include "nbody/files/table_facts.hpp"

#include "core/text.hpp"

namespace sparsec {
namespace {

constexpr std::string_view fact_lead = "# sparsec: ";

/// The facts as plain numbers, where 0 stands for one that is not known.
struct FactNumbers {
  double time = 0;
  double gravitational_constant = 0;
  Units units{};
  double comoving = 0;
  double periodic = 0;
  Cosmology cosmology;

  auto by_name() {
    return std::to_array<std::pair<std::string_view, double*>>({
        {"time", &time},
        {"G", &gravitational_constant},
        {"length_in_cm", &units.length},
        {"velocity_in_cm_per_s", &units.velocity},
        {"mass_in_g", &units.mass},
        {"comoving", &comoving},
        {"periodic", &periodic},
        {"box_size", &cosmology.box_size},
        {"redshift", &cosmology.redshift},
        {"matter_density", &cosmology.matter_density},
        {"vacuum_density", &cosmology.vacuum_density},
        {"hubble_parameter", &cosmology.hubble_parameter},
    });
  }
};

}  // namespace

ParticleFileFacts read_table_facts(const TextFile& file) {
  FactNumbers numbers;
  std::string_view text = file.text().substr(0, longest_text_header);
  for (auto line = take_line(text); line && line->starts_with('#'); line = take_line(text)) {
    const std::size_t equals = line->find('=');
    if (!line->starts_with(fact_lead) || equals == std::string_view::npos) continue;
    const std::string_view key = trim(line->substr(0, equals).substr(fact_lead.size()));
    for (const auto& [name, number] : numbers.by_name()) {
      if (name == key) *number = file.number(trim(line->substr(equals + 1)), name);
    }
  }

  ParticleFileFacts facts{
      .format = "particle table", .cosmology = numbers.cosmology, .pieces = {file.name()}};
  facts.cosmology.comoving = numbers.comoving != 0;
  facts.cosmology.periodic = numbers.periodic != 0;
  if (numbers.time != 0) facts.time = numbers.time;
  if (numbers.gravitational_constant > 0) {
    facts.gravitational_constant = numbers.gravitational_constant;
  }
  const Units& units = numbers.units;
  if (units.length > 0 && units.velocity > 0 && units.mass > 0) facts.units = units;
  return facts;
}

std::string facts_as_comments(const ParticleFileFacts& facts) {
  FactNumbers numbers{facts.time.value_or(0),
                      facts.gravitational_constant.value_or(0),
                      facts.units.value_or(Units{}),
                      facts.cosmology.comoving ? 1.0 : 0.0,
                      facts.cosmology.periodic ? 1.0 : 0.0,
                      facts.cosmological ? facts.cosmology : Cosmology()};
  std::string text;
  for (const auto& [name, number] : numbers.by_name()) {
    if (*number != 0) text += fmt::format("{}{} = {}\n", fact_lead, name, *number);
  }
  return text;
}

}  // namespace sparsec
