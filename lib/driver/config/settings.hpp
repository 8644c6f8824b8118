#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "driver/config/toml_values.hpp"

namespace sparsec {

/// A run's checked settings, by key, each with the place where the user gave it.
class Settings {
 public:
  /// With no config. `name` stands for it in errors.
  explicit Settings(std::string name) : name_(std::move(name)) {}

  static Settings from_file(const Communicator& comm, const Path& config);

  /// Applies flags of the form table.key=value.
  void override_with(std::span<const std::string> flags);

  /// A flag's value, which is never read as TOML if the key takes text.
  void set_from_flag(std::string_view key, const std::string& text, const std::string& flag);

  /// Sets what was worked out for the user, such as the meaning of "auto".
  void resolve(std::string_view key, Value value);
  void resolve_if_absent(std::string_view key, Value value) {
    if (!has(key)) resolve(key, std::move(value));
  }

  /// Gives the keys of these scopes their defaults, and refuses keys of any other scope.
  /// `owner` completes "... has no meaning for".
  void complete(std::span<const Key::Scope> scopes, std::string_view owner);

  bool has(std::string_view key) const { return entries_.contains(key); }

  /// Throws unless the key is set. `advice` says what to write.
  void require(std::string_view key, std::string_view advice) const;

  template <class T>
  const T& get(std::string_view key) const {
    return std::get<T>(entry(key).value);
  }

  template <class T>
  std::optional<T> find(std::string_view key) const {
    return has(key) ? std::optional(get<T>(key)) : std::nullopt;
  }

  /// For a key whose value has several forms.
  template <class T>
  bool holds(std::string_view key) const {
    return std::holds_alternative<T>(entry(key).value);
  }

  bool is(std::string_view key, std::string_view word) const {
    return has(key) && get<std::string>(key) == word;
  }

  /// The file that the key names, unless it is not set or is one of its choices.
  std::optional<Path> input(std::string_view key) const;

  /// Whether this is the config, or a file that it names.
  bool is_input(const Path& path) const;

  /// An error at the place where the key was given.
  template <class... Args>
  Error error(std::string_view key, fmt::format_string<Args...> format, Args&&... args) const {
    return input_error("{}: {}", has(key) ? entry(key).origin : name_,
                       fmt::format(format, std::forward<Args>(args)...));
  }

  std::string spelled(std::string_view key) const { return to_toml(entry(key).value); }

  /// A config that runs as it is.
  std::string to_config() const;

 private:
  void assign(const Assignment& assignment);
  const Assignment& entry(std::string_view key) const;

  std::string name_;
  std::optional<Path> config_;
  std::map<std::string_view, Assignment> entries_;
};

}  // namespace sparsec
