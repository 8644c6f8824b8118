// The keys that a config may have.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace sparsec {

/// A number for some of the particle types.
using ByType = std::map<int, double>;

using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<std::int64_t>,
                           std::vector<double>, std::vector<std::string>, ByType>;

struct Key {
  enum class Kind {
    flag,   ///< true or false
    count,  ///< a whole number from 0 up
    positive_count,
    number,
    non_negative,
    positive,
    time,  ///< a number, or text like "5 Gyr" until the units are known
    positive_time,
    length_unit,  ///< text like "10 kpc"
    velocity_unit,
    mass_unit,
    name,            ///< text that is safe in a key and in a column's name
    length_by_type,  ///< a number from 0 up, or a table of them by particle type
    duration,        ///< held as seconds
    word,            ///< one of the choices
    words,           ///< a list; of the choices, if there are any
    text,
    input,      ///< a file, or one of the choices; a file is held as an absolute path
    vector,     ///< three numbers
    range,      ///< two positive numbers, the lesser first
    fractions,  ///< a list of numbers above 0 and up to 1, held in rising order
    types,      ///< a list of particle types, held in rising order
    grid,       ///< three positive counts
    block,      ///< rows and columns; one count stands for both
  };
  /// The configs in which the key has a meaning.
  enum class Scope {
    all,
    timed,  ///< particles, or a matrix with [time]
    nbody,
    particle_model,
    particle_file,
    matrix,
    matrix_model,
    stepping,  ///< a matrix with [time]
  };
  /// What a change to the key means for a run in the same folder.
  enum class Role {
    problem,     ///< it is another run
    goal,        ///< it goes on, even if it was complete
    course,      ///< it goes on, but its output from here on differs
    changeable,  ///< it goes on
  };

  std::string_view name;
  Kind kind;
  Scope scope;
  Role role;
  std::string_view fallback;  ///< as TOML; empty if there is none, or it depends on other keys
  std::string_view choices;   ///< split by spaces

  std::string_view table() const { return name.substr(0, name.rfind('.')); }
  std::string_view leaf() const { return name.substr(name.rfind('.') + 1); }
  bool takes_text() const {
    return kind == Kind::word || kind == Kind::text || kind == Kind::input || kind == Kind::name;
  }
  /// The outermost table.
  std::string_view root() const { return name.substr(0, name.find('.')); }
  bool offers(std::string_view choice) const;
  std::vector<std::string_view> choice_list() const;
};

/// In the order in which resolved.toml lists them.
std::span<const Key> all_keys();

/// Null if there is none.
const Key* find_key(std::string_view name);

/// Whether a config may have several tables of this name.
inline bool is_repeatable(std::string_view table) {
  return table == "particles" || table == "potential";
}

/// Such a table may be written as the name of a system.
inline bool is_units_table(std::string_view name) {
  return name == "units" || name == "particles.units";
}

/// A name like particles.disk.count is the key particles.count of the table called disk.
struct Address {
  std::string key;
  std::string label;  ///< empty if the name has none
};

Address address_of(std::string_view name);

/// The key that someone who wrote `name` most likely meant.
std::optional<std::string_view> nearest_key(std::string_view name);

}  // namespace sparsec
