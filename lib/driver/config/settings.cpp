#include "driver/config/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/text.hpp"
#include "io/text_file.hpp"

namespace sparsec {

Settings Settings::from_file(const Communicator& comm, const Path& config) {
  Settings settings(config.string());
  settings.config_ = config;
  const TextFile file(comm, config);
  const ParsedConfig parsed = parse_config(file.text(), config);
  for (const Assignment& assignment : parsed.assignments) settings.assign(assignment);
  for (const auto& [name, origin, assignments] : parsed.repeated) {
    Settings& table = settings.add_table(name, origin);
    for (const Assignment& assignment : assignments) table.assign(assignment);
  }
  if (!settings.has("run.output")) {
    settings.resolve("run.output", (Path("out") / config.stem()).string());
  }
  return settings;
}

Settings& Settings::add_table(std::string_view name, std::string origin) {
  std::vector<Settings>& list = name == "particles" ? parts_ : potentials_;
  Settings& table = list.emplace_back(std::move(origin));
  table.table_ = name;
  table.number_ = list.size();
  return table;
}

std::string Settings::label() const {
  return find<std::string>(table_ + ".name")
      .value_or(fmt::format("{}{}", table_ == "particles" ? "part" : table_, number_));
}

Settings& Settings::table_for(const Key& key, std::string_view label, const std::string& origin) {
  const std::string_view root = key.root();
  if (!is_repeatable(root) || !table_.empty()) return *this;
  std::vector<Settings>& list = root == "particles" ? parts_ : potentials_;
  if (label.empty() && list.size() < 2) return list.empty() ? add_table(root, name_) : list.front();

  std::vector<std::string> labels;
  for (Settings& table : list) {
    if (table.label() == label) return table;
    labels.push_back(table.label());
  }
  if (label.empty()) {
    throw input_error("{0}: there are several [[{1}]], so say which, like {1}.{2}{3}; they are {4}",
                      origin, root, labels.front(), key.name.substr(root.size()),
                      fmt::join(labels, ", "));
  }
  throw input_error("{}: no [[{}]] has the name {}; {}", origin, root, in_quotes(label),
                    labels.empty() ? "the config has none"
                                   : fmt::format("the names are {}", fmt::join(labels, ", ")));
}

void Settings::assign(const Assignment& assignment) {
  table_for(*assignment.key, "", assignment.origin)
      .entries_.insert_or_assign(assignment.key->name, assignment);
}

void Settings::override_with(std::span<const std::string> flags) {
  for (const std::string_view flag : flags) {
    const std::size_t equals = flag.find('=');
    if (equals == std::string_view::npos) {
      throw input_error("--set {}: expected table.key=value, such as time.end=2", abridged(flag));
    }
    const auto [key, label] = address_of(trim(flag.substr(0, equals)));
    const std::vector<Assignment> assignments = parse_flag(key, trim(flag.substr(equals + 1)));
    if (assignments.empty()) continue;
    Settings& table = table_for(*assignments.front().key, label, assignments.front().origin);
    std::erase_if(table.entries_, [&name = key](const auto& entry) {
      return entry.second.key->table() == name;  // a whole table replaces the config's
    });
    for (const Assignment& assignment : assignments) table.assign(assignment);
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
  assign({find_key(key), std::move(value), origin(key)});
}

void Settings::complete(std::span<const Key::Scope> scopes, std::string_view owner) {
  const bool is_nbody = std::ranges::count(scopes, Key::Scope::nbody) > 0;
  for (const Key& key : all_keys()) {
    if (table_.empty() ? is_nbody && is_repeatable(key.root()) : key.root() != table_) continue;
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

std::vector<Path> Settings::pieces(std::string_view key) const {
  if (const auto found = pieces_.find(key); found != pieces_.end()) return found->second;
  const auto file = input(key);
  return file ? std::vector{*file} : std::vector<Path>();
}

void Settings::set_pieces(std::string_view key, std::vector<Path> pieces) {
  pieces_.insert_or_assign(find_key(key)->name, std::move(pieces));
}

void Settings::for_each_key(
    const std::function<void(const Settings&, const Key&, const std::string&)>& visit) const {
  for (const auto& [name, entry] : entries_) visit(*this, *entry.key, std::string(name));
  for (const std::vector<Settings>* list : {&parts_, &potentials_}) {
    for (const Settings& table : *list) {
      const std::string start = table.table_ + (list->size() > 1 ? '.' + table.label() : "");
      for (const auto& [name, entry] : table.entries_) {
        visit(table, *entry.key, start + std::string(name.substr(table.table_.size())));
      }
    }
  }
}

bool Settings::is_input(const Path& path) const {
  bool found = config_ && same_file(*config_, path);
  for_each_key([&](const Settings& table, const Key& key, const std::string& /*name*/) {
    for (const Path& piece : table.pieces(key.name)) found = found || same_file(piece, path);
  });
  return found;
}

std::string Settings::lines_of(std::string_view table) const {
  std::string text;
  for (const Key& key : all_keys()) {
    if ((key.table() == table || key.root() == table_) && has(key.name)) {
      text += fmt::format("{} = {}\n", key.name.substr(table.size() + 1), spelled(key.name));
    }
  }
  return text;
}

std::string Settings::to_config() const {
  std::vector<std::string> sections;
  std::string_view done;
  for (const Key& key : all_keys()) {
    const std::string_view name = is_repeatable(key.root()) ? key.root() : key.table();
    if (std::exchange(done, name) == name) continue;
    if (is_repeatable(name)) {
      for (const Settings& table : tables(name)) {
        const int brackets = name == "particles" && parts_.size() == 1 ? 1 : 2;
        sections.push_back(fmt::format("{}{}{}\n{}", std::string(brackets, '['), name,
                                       std::string(brackets, ']'), table.lines_of(name)));
      }
    } else if (const std::string lines = lines_of(name); !lines.empty()) {
      sections.push_back(fmt::format("[{}]\n{}", name, lines));
    }
  }
  return fmt::format("{}", fmt::join(sections, "\n"));
}

const Assignment* Settings::find_entry(std::string_view key) const {
  if (const auto found = entries_.find(key); found != entries_.end()) return &found->second;
  for (const Settings& table : tables(key.substr(0, key.find('.')))) {
    if (const auto found = table.entries_.find(key); found != table.entries_.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

const Assignment& Settings::entry(std::string_view key) const {
  if (const Assignment* found = find_entry(key)) return *found;
  throw std::logic_error(fmt::format("{} was never set", key));
}

}  // namespace sparsec
