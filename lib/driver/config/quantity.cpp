#include "driver/config/quantity.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/text.hpp"
#include "nbody/units.hpp"

namespace sparsec {
namespace {

struct NamedUnit {
  Dimension dimension;
  std::string_view name;
  double size;
  std::string_view other_names;  ///< in lower case, split by spaces
};

/// By rising size within each dimension.
constexpr auto named_units = std::to_array<NamedUnit>({
    {Dimension::length, "cm", 1},
    {Dimension::length, "m", 100},
    {Dimension::length, "km", cgs::kilometre},
    {Dimension::length, "au", cgs::astronomical_unit},
    {Dimension::length, "pc", cgs::parsec, "parsec"},
    {Dimension::length, "kpc", 1e3 * cgs::parsec},
    {Dimension::length, "Mpc", 1e6 * cgs::parsec},
    {Dimension::mass, "g", 1},
    {Dimension::mass, "kg", 1e3},
    {Dimension::mass, "Msun", cgs::solar_mass, "msol m_sun m☉"},
    {Dimension::time, "s", 1, "sec"},
    {Dimension::time, "h", 3600, "hr hour hours"},
    {Dimension::time, "day", cgs::day, "d days"},
    {Dimension::time, "yr", cgs::year, "year years"},
    {Dimension::time, "kyr", 1e3 * cgs::year},
    {Dimension::time, "Myr", 1e6 * cgs::year},
    {Dimension::time, "Gyr", 1e9 * cgs::year},
});

std::optional<double> size_of_unit(std::string_view name, Dimension dimension) {
  if (name == "mpc") return std::nullopt;  // some mean a milliparsec by it, and some a megaparsec
  const std::string lower = lower_case(name);
  for (const NamedUnit& unit : named_units) {
    if (unit.dimension != dimension) continue;
    if (lower == lower_case(unit.name)) return unit.size;
    for (std::string_view rest = unit.other_names; !rest.empty();) {
      if (lower == take_word(rest)) return unit.size;
    }
  }
  return std::nullopt;
}

/// The number is the longest start that spells one, since "5Gyr" has no space to go by.
std::optional<double> multiple_of_unit(std::string_view text, Dimension dimension) {
  for (std::size_t digits = text.size(); digits > 0; --digits) {
    const auto number = parse_real(trim(text.substr(0, digits)));
    const auto size = number ? size_of_unit(trim(text.substr(digits)), dimension) : std::nullopt;
    if (size) return *number * *size;
  }
  return size_of_unit(text, dimension);
}

}  // namespace

std::optional<double> parse_quantity(std::string_view text, Dimension dimension) {
  constexpr std::size_t longest = 80;
  if (text.size() > longest) return std::nullopt;
  std::optional<double> value;
  if (dimension != Dimension::velocity) {
    value = multiple_of_unit(trim(text), dimension);
  } else if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    const auto length = multiple_of_unit(trim(text.substr(0, slash)), Dimension::length);
    const auto time = size_of_unit(trim(text.substr(slash + 1)), Dimension::time);
    if (length && time) value = *length / *time;
  }
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string known_units(Dimension dimension) {
  if (dimension == Dimension::velocity) return "a length over a time";
  std::vector<std::string_view> names;
  for (const NamedUnit& unit : named_units) {
    if (unit.dimension == dimension) names.push_back(unit.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string format_quantity(double value, Dimension dimension) {
  if (dimension == Dimension::velocity) return fmt::format("{:.6g} km/s", value / cgs::kilometre);
  const NamedUnit* best = nullptr;
  for (const NamedUnit& unit : named_units) {
    const bool fits = best == nullptr || std::abs(value) > 0.99 * unit.size;
    if (unit.dimension == dimension && fits) best = &unit;
  }
  return fmt::format("{:.6g} {}", value / best->size, best->name);
}

std::string exact_quantity(double value, Dimension dimension) {
  if (dimension == Dimension::velocity) return fmt::format("{} cm/s", value);
  return fmt::format("{} {}", value,
                     std::ranges::find(named_units, dimension, &NamedUnit::dimension)->name);
}

}  // namespace sparsec
