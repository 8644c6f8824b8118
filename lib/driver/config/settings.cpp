#include "driver/config/settings.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/text.hpp"
#include "io/text_file.hpp"

namespace sparsec {

Settings Settings::from_file(const Communicator& comm, const Path& config) {
  Settings settings(config.string());
  settings.config_ = config;
  const TextFile file(comm, config);
  for (const Assignment& assignment : parse_config(file.text(), config))
    settings.assign(assignment);
  if (!settings.has("run.output")) {
    settings.resolve("run.output", (Path("out") / config.stem()).string());
  }
  return settings;
}

void Settings::assign(const Assignment& assignment) {
  entries_.insert_or_assign(assignment.key->name, assignment);
}

void Settings::override_with(std::span<const std::string> flags) {
  for (const std::string_view flag : flags) {
    const std::size_t equals = flag.find('=');
    if (equals == std::string_view::npos) {
      throw input_error("--set {}: expected table.key=value, such as time.end=2", flag);
    }
    assign(parse_assignment(trim(flag.substr(0, equals)), trim(flag.substr(equals + 1)), "--set"));
  }
}

void Settings::set_from_flag(std::string_view key, const std::string& text,
                             const std::string& flag) {
  if (find_key(key)->takes_text()) {
    assign(parse_text(key, text, flag));
  } else {
    assign(parse_assignment(key, text, flag));
  }
}

void Settings::resolve(std::string_view key, Value value) {
  assign({find_key(key), std::move(value), has(key) ? entry(key).origin : name_});
}

void Settings::complete(std::span<const Key::Scope> scopes, std::string_view owner) {
  for (const Key& key : all_keys()) {
    if (std::ranges::find(scopes, key.scope) == scopes.end()) {
      if (has(key.name))
        throw error(key.name, "{} has no meaning for {}; remove it", key.name, owner);
    } else if (!has(key.name) && !key.fallback.empty()) {
      assign(parse_assignment(key.name, key.fallback, name_));
    }
  }
}

void Settings::require(std::string_view key, std::string_view advice) const {
  if (!has(key)) throw error(key, "{} is missing; {}", key, advice);
}

std::optional<Path> Settings::input(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const Key& about = *entry(key).key;
  if (about.kind != Key::Kind::input || about.offers(get<std::string>(key))) return std::nullopt;
  return get<std::string>(key);
}

bool Settings::is_input(const Path& path) const {
  const auto is_it = [&](const std::optional<Path>& file) {
    return file && same_file(*file, path);
  };
  return is_it(config_) ||
         std::ranges::any_of(all_keys(), [&](const Key& key) { return is_it(input(key.name)); });
}

std::string Settings::to_config() const {
  std::string text;
  std::string_view table;
  for (const Key& key : all_keys()) {
    if (!has(key.name)) continue;
    if (key.table() != table)
      text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", key.table());
    table = key.table();
    text += fmt::format("{} = {}\n", key.leaf(), spelled(key.name));
  }
  return text;
}

const Assignment& Settings::entry(std::string_view key) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) throw std::logic_error(fmt::format("{} was never set", key));
  return found->second;
}

}  // namespace sparsec
