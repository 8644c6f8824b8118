#include "driver/record.hpp"

namespace sparsec {

Record record_of(const Communicator& comm, const Settings& settings, const Record& identity) {
  Record record = identity;
  record.emplace("ranks", std::to_string(comm.size()));
  for (const Key& key : all_keys()) {
    if (settings.has(key.name) && key.name != "run.output") {
      record.emplace(key.name, settings.spelled(key.name));
    }
  }
  return record;
}

std::vector<Change> changes_between(const Record& earlier, const Record& now) {
  const auto lookup = [](const Record& record, const std::string& name) {
    return record.contains(name) ? record.at(name) : "not set";
  };
  const std::string automatic = to_toml(std::string("auto"));
  Record either = earlier;
  either.insert(now.begin(), now.end());
  std::vector<Change> changes;
  for (const auto& [name, unused] : either) {
    if (lookup(earlier, name) == lookup(now, name)) continue;
    const Key* key = find_key(name);
    // What "auto" means may not be known yet, and a resume then keeps what it meant before.
    const bool is_open = lookup(earlier, name) == automatic || lookup(now, name) == automatic;
    const bool is_free = key == nullptr || (is_open && key->table() == "gravity");
    changes.push_back(
        {is_free ? Key::Role::changeable : key->role,
         fmt::format("{} was {} and is now {}", name, lookup(earlier, name), lookup(now, name))});
  }
  return changes;
}

std::vector<std::string> changes_of(Key::Role role, const Record& earlier, const Record& now) {
  std::vector<std::string> texts;
  for (const Change& change : changes_between(earlier, now)) {
    if (change.role == role) texts.push_back(change.text);
  }
  return texts;
}

}  // namespace sparsec
