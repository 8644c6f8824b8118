// Between TOML and checked values. No other file sees toml++.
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

/// Input paths are taken relative to the config.
std::vector<Assignment> parse_config(std::string_view text, const Path& path);

/// `text` is a TOML value, or a bare word that stands for a string. Input paths are taken relative
/// to the working directory.
Assignment parse_assignment(std::string_view name, std::string_view text, std::string origin);

/// The same for text that is a string as it stands.
Assignment parse_text(std::string_view name, std::string_view text, std::string origin);

std::string to_toml(const Value& value);

}  // namespace sparsec
