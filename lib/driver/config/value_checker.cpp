#include "driver/config/value_checker.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <climits>
#include <cmath>
#include <set>
#include <sstream>

#include "core/text.hpp"
#include "driver/config/quantity.hpp"
#include "kernels/gravity/body.hpp"

namespace sparsec {
namespace {

using Kind = Key::Kind;

class ValueChecker {
 public:
  ValueChecker(const Key& key, const toml::node& whole, std::string origin, Path base)
      : key_(&key), whole_(&whole), origin_(std::move(origin)), base_(std::move(base)) {}

  Assignment assignment() const { return {key_, value(*whole_), origin_}; }

 private:
  Value value(const toml::node& node) const {
    switch (key_->kind) {
      case Kind::flag:
        if (!node.is_boolean()) throw must_be("true or false");
        return node.as_boolean()->get();
      case Kind::count:
        return whole_number(node, 0, "a whole number from 0 up");
      case Kind::positive_count:
        return whole_number(node, 1, "a whole number from 1 up");
      case Kind::number:
        return number(node, -HUGE_VAL, "a finite number");
      case Kind::non_negative:
        return number(node, 0, "a finite number from 0 up");
      case Kind::positive:
        return number(node, std::numeric_limits<double>::min(), "a finite number above 0");
      case Kind::time:
      case Kind::positive_time:
        return time(node);
      case Kind::length_unit:
        return unit(node, Dimension::length, R"(a length like "kpc" or "10 pc")");
      case Kind::velocity_unit:
        return unit(node, Dimension::velocity, R"(a velocity like "km/s" or "au/day")");
      case Kind::mass_unit:
        return unit(node, Dimension::mass, R"(a mass like "Msun" or "1e10 Msun")");
      case Kind::name:
        return name(node);
      case Kind::length_by_type:
        return length_by_type(node);
      case Kind::duration:
        return duration(node);
      case Kind::word:
      case Kind::text:
        return word(node);
      case Kind::words:
        return words(node);
      case Kind::input:
        return input(node);
      case Kind::vector:
        return triple(node, 0.0, [&](const auto& x) { return number(x, -HUGE_VAL, vector_form); });
      case Kind::range:
        return range(node);
      case Kind::fractions:
        return fractions(node);
      case Kind::types:
        return types(node);
      case Kind::block:
        return block(node);
      default:
        return triple(node, std::int64_t{1},
                      [&](const auto& n) { return whole_number(n, 1, grid_form); });
    }
  }

  static constexpr std::string_view vector_form = "a list of finite numbers, like [1, 0, 0]";
  static constexpr std::string_view grid_form = "a list of positive counts, like [64, 64, 64]";

  Error must_be(std::string_view form) const {
    return input_error("{}: {} must be {}, but is {}", origin_, key_->name, form,
                       whole_->is_table() ? "a table" : abridged(spelled(*whole_)));
  }

  double number(const toml::node& node, double least, std::string_view form) const {
    const double x = node.is_number() ? node.value_or<double>(NAN) : NAN;
    if (!std::isfinite(x) || x < least) throw must_be(form);
    return x + 0.0;  // -0 becomes 0
  }

  std::int64_t whole_number(const toml::node& node, std::int64_t least,
                            std::string_view form) const {
    if (node.is_integer() && node.as_integer()->get() >= least) return node.as_integer()->get();
    const double x = number(node, static_cast<double>(least), form);
    if (x != std::trunc(x) || x > 0x1p62) throw must_be(form);
    return static_cast<std::int64_t>(x);
  }

  Value time(const toml::node& node) const {
    const bool is_span = key_->kind == Kind::positive_time;
    const double least = is_span ? std::numeric_limits<double>::min() : -HUGE_VAL;
    const std::string_view form = is_span ? "a finite number above 0" : "a finite number";
    if (!node.is_string()) return number(node, least, form);
    const std::string& text = node.as_string()->get();
    if (const auto seconds = parse_quantity(text, Dimension::time); seconds && *seconds >= least) {
      return text;
    }
    throw must_be(fmt::format(R"({} without quotes, or a time like "5 Gyr" (in {}))", form,
                              known_units(Dimension::time)));
  }

  std::string unit(const toml::node& node, Dimension dimension, std::string_view form) const {
    std::string text = node.value_or("");
    if (parse_quantity(text, dimension).value_or(0) > 0) return text;
    throw must_be(fmt::format("{} (in {})", form, known_units(dimension)));
  }

  /// It will stand in a key, and unquoted in the header of a table.
  std::string name(const toml::node& node) const {
    const auto is_letter = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
    };
    const auto is_allowed = [&](char c) {
      return is_letter(c) || c == '-' || c == '+' || c == ' ';
    };
    std::string text = node.is_integer() ? spelled(node) : node.value_or("");
    if (text.empty() || text.size() > 64 || !is_letter(text.front()) || text.back() == ' ' ||
        !std::ranges::all_of(text, is_allowed)) {
      throw must_be(
          "a name of up to 64 letters, digits, spaces, _, - and + that starts with a letter or "
          "digit");
    }
    return text;
  }

  Value length_by_type(const toml::node& node) const {
    const toml::table* table = node.as_table();
    if (table == nullptr || table->empty()) {
      return number(node, 0,
                    "a finite number from 0 up, or one for each type, like {1 = 0.4, 2 = 0.1}");
    }
    ByType lengths;
    for (const auto& [name, length] : *table) {
      const int type = name.length() == 1 ? name.str().front() - '0' : -1;
      if (type < 0 || type >= particle_types) {
        throw input_error("{}: {} names the type {}, but types are from 0 to {}", origin_,
                          key_->name, in_quotes(name.str()), particle_types - 1);
      }
      lengths[type] =
          ValueChecker(*key_, length, origin_, base_)
              .number(length, 0, fmt::format("a finite number from 0 up for type {}", type));
    }
    return lengths;
  }

  double duration(const toml::node& node) const {
    constexpr std::string_view form = R"(a time like "90s" or "1h30min", or a number of seconds)";
    if (node.is_number()) return number(node, std::numeric_limits<double>::min(), form);
    // Without quotes, TOML takes 01:30:00 for a time of day.
    const double seconds = parse_duration(node.value_or(spelled(node))).value_or(0);
    if (seconds <= 0) throw must_be(form);
    return seconds;
  }

  std::string word(const toml::node& node) const {
    if (!key_->choices.empty() && !(node.is_string() && key_->offers(node.as_string()->get()))) {
      throw must_be(fmt::format("{} {}", key_->kind == Kind::word ? "one of" : "a list from",
                                fmt::join(key_->choice_list(), ", ")));
    }
    if (!node.is_string() || node.as_string()->get().empty()) throw must_be("text in quotes");
    if (node.as_string()->get().find('\0') != std::string::npos) {
      throw must_be("text with no null character");
    }
    return node.as_string()->get();
  }

  /// A list, or one string with commas or spaces between the words.
  std::vector<std::string> words(const toml::node& node) const {
    std::vector<std::string> list;
    if (const toml::array* array = node.as_array()) {
      for (const toml::node& element : *array) list.push_back(word(element));
      return list;
    }
    if (!node.is_string()) throw must_be("a list of words in quotes");
    std::string text = node.as_string()->get();
    std::ranges::replace_if(text, [](char c) { return c == ',' || c == '[' || c == ']'; }, ' ');
    for (std::string_view rest = trim(text); !rest.empty();) {
      list.push_back(word(toml::value<std::string>(std::string(take_word(rest)))));
    }
    return list;
  }

  std::string input(const toml::node& node) const {
    const std::string text = node.value_or("");
    if (text.empty() || text.find('\0') != std::string::npos) throw must_be("a path in quotes");
    if (text.size() > PATH_MAX) throw must_be(fmt::format("a path of up to {} bytes", PATH_MAX));
    return key_->offers(text) ? text : std::filesystem::absolute(base_ / text).string();
  }

  /// A plane may leave out its third element.
  template <class T, class Element>
  std::vector<T> triple(const toml::node& node, T third, const Element& element) const {
    const toml::array* array = node.as_array();
    if (array == nullptr || array->size() < 2 || array->size() > 3) {
      throw must_be(key_->kind == Kind::grid ? grid_form : vector_form);
    }
    return {element((*array)[0]), element((*array)[1]),
            array->size() == 3 ? element((*array)[2]) : third};
  }

  std::vector<double> range(const toml::node& node) const {
    constexpr std::string_view form = "two numbers above 0, the lesser first, like [0.08, 100]";
    const toml::array* array = node.as_array();
    if (array == nullptr || array->size() != 2) throw must_be(form);
    const double least = number((*array)[0], std::numeric_limits<double>::min(), form);
    return {least, number((*array)[1], std::nextafter(least, HUGE_VAL), form)};
  }

  /// In rising order, each once. One element may stand without brackets.
  template <class Element>
  auto set_of(const toml::node& node, std::string_view form, const Element& element) const {
    std::set<decltype(element(node))> set;
    if (const toml::array* array = node.as_array()) {
      for (const toml::node& each : *array) set.insert(element(each));
    } else {
      set.insert(element(node));
    }
    if (set.empty()) throw must_be(form);
    return std::vector(set.begin(), set.end());
  }

  Value fractions(const toml::node& node) const {
    constexpr std::string_view form = "a list of numbers above 0 and up to 1, like [0.1, 0.5]";
    return set_of(node, form, [&](const toml::node& element) {
      const double fraction = number(element, std::numeric_limits<double>::min(), form);
      if (fraction > 1) throw must_be(form);
      return fraction;
    });
  }

  Value types(const toml::node& node) const {
    constexpr std::string_view form = "a list of particle types from 0 to 5, like [1, 2]";
    return set_of(node, form, [&](const toml::node& element) {
      const std::int64_t type = whole_number(element, 0, form);
      if (type >= particle_types) throw must_be(form);
      return type;
    });
  }

  std::vector<std::int64_t> block(const toml::node& node) const {
    constexpr std::string_view form = "a count from 1 to 1024, or two of them like [2, 3]";
    const auto side = [&](const toml::node& element) {
      const std::int64_t count = whole_number(element, 1, form);
      if (count > 1024) throw must_be(form);
      return count;
    };
    const toml::array* array = node.as_array();
    if (array == nullptr) return {side(node), side(node)};
    if (array->size() != 2) throw must_be(form);
    return {side((*array)[0]), side((*array)[1])};
  }

  const Key* key_;
  const toml::node* whole_;
  std::string origin_;
  Path base_;
};

}  // namespace

Assignment check_value(const Key& key, const toml::node& node, std::string origin, Path base) {
  return ValueChecker(key, node, std::move(origin), std::move(base)).assignment();
}

std::string spelled(const toml::node& node) {
  // The library may print 17 digits, which are not those that the user typed.
  if (const auto x = node.value_exact<double>(); x && std::isfinite(*x)) return to_toml(*x);
  std::ostringstream text;
  text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  return text.str();
}

}  // namespace sparsec
