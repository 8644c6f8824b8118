#include "driver/config/toml_values.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "driver/config/toml_depth.hpp"
#include "driver/config/value_checker.hpp"

namespace sparsec {
namespace {

/// Some of the work of toml++, and of setting up a run, grows with the square of these.
constexpr std::size_t longest_config = 256 << 10;
constexpr std::size_t most_repeated_tables = 500;

std::string advice(std::optional<std::string_view> meant) {
  return meant ? fmt::format("did you mean {}?", *meant)
               : "docs/configuration.md lists all there are";
}

const Key& known_key(std::string_view name, const std::string& origin) {
  if (const Key* key = find_key(name)) return *key;
  throw input_error("{}: unknown key {}; {}", origin, abridged(name), advice(nearest_key(name)));
}

bool is_table_name(std::string_view name) {
  return std::ranges::count(all_keys(), name, &Key::table) > 0;
}

Error unknown_table(std::string_view name, const std::string& origin) {
  std::vector<std::string_view> tables;
  std::ranges::transform(all_keys(), std::back_inserter(tables), &Key::table);
  const auto nested = std::ranges::find_if(
      tables, [&](std::string_view table) { return table.ends_with(fmt::format(".{}", name)); });
  return input_error("{}: unknown table [{}]; {}", origin, abridged(name),
                     advice(nested != tables.end() ? *nested : nearest_word(name, tables)));
}

std::string line_of(const Path& path, const toml::source_region& source) {
  return fmt::format("{}:{}", path.string(), source.begin.line);
}

/// Walks the tables of a config, or those of a flag's value.
class TableWalker {
 public:
  explicit TableWalker(Path config) : config_(std::move(config)) {}
  explicit TableWalker(std::string flag) : flag_(std::move(flag)) {}

  // NOLINTBEGIN(misc-no-recursion): it goes no deeper than the schema's tables
  void add_all(const toml::table& table, const std::string& prefix, ConfigTable& into) {
    for (const auto& [leaf, node] : table) {
      add(prefix + std::string(leaf.str()), node, origin_of(leaf.source()), into);
    }
  }

  void add(const std::string& name, const toml::node& node, const std::string& origin,
           ConfigTable& into) {
    if (is_repeatable(name)) {
      add_repeated(name, node, origin);
    } else if (is_units_table(name) && node.is_string()) {
      add(name + ".system", node, origin, into);
    } else if (is_table_name(name)) {
      if (!node.is_table())
        throw input_error("{0}: {1} must be one table, written [{1}]", origin, name);
      add_all(*node.as_table(), name + '.', into);
    } else {
      // Within a table, braces are more likely the value of a misspelt key.
      const bool is_top = name.find('.') == std::string::npos;
      const bool is_heading = node.is_array_of_tables() ||
                              (node.is_table() && (is_top || !node.as_table()->is_inline()));
      if (is_heading && find_key(name) == nullptr) throw unknown_table(name, origin);
      into.assignments.push_back(
          check_value(known_key(name, origin), node, origin, config_.parent_path()));
    }
  }

  void add_repeated(const std::string& name, const toml::node& node, const std::string& origin) {
    const auto add_one = [&](const toml::node& each, const std::string& heading) {
      if (!each.is_table()) {
        throw input_error("{0}: {1} must be a table, written [{1}] or [[{1}]]", origin, name);
      }
      ConfigTable table{name, heading};
      add_all(*each.as_table(), name + '.', table);
      repeated_.push_back(std::move(table));
    };
    if (const toml::array* array = node.as_array()) {
      if (array->size() > most_repeated_tables) {
        throw input_error("{}: there are {} of [[{}]], but a config may have at most {}", origin,
                          counted(std::ssize(*array), "table"), name, most_repeated_tables);
      }
      for (const toml::node& each : *array) add_one(each, origin_of(each.source()));
    } else {
      add_one(node, origin);
    }
  }
  // NOLINTEND(misc-no-recursion)

  const std::vector<ConfigTable>& repeated() const { return repeated_; }

 private:
  std::string origin_of(const toml::source_region& source) const {
    return flag_.empty() ? line_of(config_, source) : flag_;
  }

  Path config_;
  std::string flag_;
  std::vector<ConfigTable> repeated_;
};

std::string_view line_at(std::string_view text, std::size_t number) {
  for (; number > 1; --number) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find('\n'));
}

/// What to do about the commonest causes of a message from the parser.
std::string_view syntax_remedy(std::string_view message, std::string_view line) {
  const auto says = [&](std::string_view text) {
    return message.find(text) != std::string_view::npos;
  };
  const auto has = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
  if (says("utf-8")) return ". Save the file as UTF-8";
  if (says(R"(after '\r')")) return ". Save the file with LF or CRLF line ends";
  if (says("redefine") && (says("'particles'") || says("'potential'"))) {
    return ". If there are several of these tables, write each in double brackets";
  }
  if (has("“") || has("”") || has("‘") || has("’")) return ". Use straight quotes";
  if (has("\u00a0")) return ". The line has a non-breaking space; type a plain one";
  if (has("\u2212")) return ". The line has a typographic minus sign; type a plain -";
  if (has("```")) return ". Remove this fence, which belongs to Markdown";
  if (has("\\")) return ". Write a path with forward slashes";
  if (says("saw ','")) return ". A number takes a decimal point, and a list square brackets";
  if (says("value type") || says("expected a comment")) {
    return R"(. Text stands in quotes, like "plummer" or "5 Gyr")";
  }
  return "";
}

/// A table with the one entry "value", unless the text is a bare word.
toml::table parse_value(std::string_view text) try {
  if (find_deep_nesting(text)) return {};
  return toml::parse(fmt::format("value = {}", text));
} catch (const toml::parse_error&) {
  // Shells are used to numbers like .5, which TOML forbids.
  const auto number = parse_real(text);
  return number ? toml::table{{"value", *number}} : toml::table();
}

}  // namespace

ParsedConfig parse_config(std::string_view text, const Path& path) {
  if (text.size() > longest_config) {
    throw input_error("{} has {}, but a config may have at most {}; is it another kind of file?",
                      path.string(), format_bytes(static_cast<double>(text.size())),
                      format_bytes(longest_config));
  }
  if (const auto at = find_deep_nesting(text)) {
    throw input_error("{}:{}: brackets or dotted keys are nested over {} deep; no key needs that",
                      path.string(), 1 + std::ranges::count(text.substr(0, *at), '\n'),
                      deepest_toml);
  }
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw input_error("{}: this is not valid TOML. {}{}", line_of(path, error.source()),
                      error.description(),
                      syntax_remedy(error.description(), line_at(text, error.source().begin.line)));
  }

  TableWalker walker(path);
  ConfigTable top;
  walker.add_all(root, "", top);
  return {std::move(top.assignments), walker.repeated()};
}

Assignment parse_text(std::string_view name, std::string_view text, std::string origin) {
  const Key& key = known_key(name, origin);
  return check_value(key, toml::value<std::string>(std::string(text)), std::move(origin), {});
}

Assignment parse_assignment(std::string_view name, std::string_view text, std::string origin) {
  const Key& key = known_key(name, origin);
  const toml::table holder = parse_value(text);
  // A folder called 2024 is still a folder.
  if (holder.size() != 1 || (key.takes_text() && !holder["value"].is_string())) {
    return parse_text(name, text, std::move(origin));
  }
  return check_value(key, *holder.get("value"), std::move(origin), {});
}

std::vector<Assignment> parse_flag(const std::string& name, std::string_view text) {
  const std::string origin = "--set";
  if (!is_units_table(name)) return {parse_assignment(name, text, origin)};
  const toml::table holder = parse_value(text);
  if (holder.size() != 1) return {parse_text(name + ".system", text, origin)};
  ConfigTable table;
  TableWalker(origin).add(name, *holder.get("value"), origin, table);
  return table.assignments;
}

std::string to_toml(const Value& value) {
  const auto scalar = []<class T>(const T& x) {
    if constexpr (std::is_same_v<T, std::string>) {
      return spelled(toml::value<std::string>(x));
    } else {
      const std::string digits = fmt::format("{}", x);
      const bool looks_whole = digits.find_first_of(".e") == std::string::npos;
      return std::is_same_v<T, double> && looks_whole ? digits + ".0" : digits;
    }
  };
  return std::visit(
      [&]<class T>(const T& x) {
        if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
          return scalar(x);
        } else if constexpr (std::is_same_v<T, ByType>) {
          std::vector<std::string> entries(x.size());
          std::ranges::transform(x, entries.begin(), [&](const auto& entry) {
            return fmt::format("{} = {}", entry.first, scalar(entry.second));
          });
          return fmt::format("{{{}}}", fmt::join(entries, ", "));
        } else {
          std::vector<std::string> elements(x.size());
          std::ranges::transform(x, elements.begin(), scalar);
          return fmt::format("[{}]", fmt::join(elements, ", "));
        }
      },
      value);
}

}  // namespace sparsec
