// Between TOML and checked values. No file outside this folder sees toml++.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/config/schema.hpp"
#include "io/files.hpp"

namespace sparsec {

struct Assignment {
  const Key* key;
  Value value;
  std::string origin;  ///< "file:line" or a flag, for errors
};

struct ConfigTable {
  std::string name;
  std::string origin;  ///< of its heading
  std::vector<Assignment> assignments;
};

struct ParsedConfig {
  std::vector<Assignment> assignments;
  /// Each [[particles]] and [[potential]]; those of a kind are in order.
  std::vector<ConfigTable> repeated;
};

/// Input paths are taken relative to the config.
ParsedConfig parse_config(std::string_view text, const Path& path);

/// `text` is a TOML value, or a bare word that stands for a string. Input paths are taken relative
/// to the working directory.
Assignment parse_assignment(std::string_view name, std::string_view text, std::string origin);

/// The same for text that is a string as it stands.
Assignment parse_text(std::string_view name, std::string_view text, std::string origin);

/// The same for --set, which may also give a whole table of units.
std::vector<Assignment> parse_flag(const std::string& name, std::string_view text);

std::string to_toml(const Value& value);

}  // namespace sparsec
