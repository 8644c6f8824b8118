// The input is a config, and may go on with a section that has a value for --set on each line.
#include <cmath>

#include "driver/config/quantity.hpp"
#include "driver/config/settings.hpp"
#include "io/text_file.hpp"
#include "tests/fuzz/targets.hpp"

namespace sparsec::fuzz {
namespace {

void check_quantities(const Trial& trial, std::string_view text) {
  using enum Dimension;
  for (const Dimension dimension : {length, velocity, mass, time}) {
    const auto value = parse_quantity(text, dimension);
    if (!value) continue;
    trial.require(parse_quantity(exact_quantity(*value, dimension), dimension) == value,
                  "a quantity is read back to the bit");
    trial.require(std::isfinite(*value) && !format_quantity(*value, dimension).empty(),
                  "a quantity is finite, and can be shown");
  }
}

}  // namespace

bool read_config(const Trial& trial) {
  const std::vector<std::string_view> sections = trial.sections();
  Settings settings = Settings::from_file(*trial.comm, trial.write("run.toml", sections.front()));
  std::vector<std::string> flags;
  std::string_view lines = sections.size() > 1 ? sections[1] : "";
  while (const auto line = take_line(lines)) {
    flags.emplace_back(line->substr(0, line->find('\0')));  // as the command line would cut it
  }
  settings.override_with(flags);

  trial.must_succeed([&] {
    settings.for_each_key([&](const Settings& table, const Key& key, const std::string& /*name*/) {
      if (table.holds<std::string>(key.name)) {
        check_quantities(trial, table.get<std::string>(key.name));
      }
    });
    // A flag may hold a path that is not UTF-8, which TOML cannot spell.
    const auto is_ascii = [](unsigned char c) { return c < 0x80; };
    if (sections.size() > 1 && !std::ranges::all_of(sections[1], is_ascii)) return;
    const std::string resolved = settings.to_config();
    const Settings again = Settings::from_file(*trial.comm, trial.write("again.toml", resolved));
    trial.require(again.to_config() == resolved, "a resolved config is read back as it is");
  });
  return true;
}

}  // namespace sparsec::fuzz
