#include "driver/record.hpp"

#include "driver/json.hpp"

namespace sparsec {

std::string to_json(const Record& record) { return text_of(Json(record)); }

std::optional<Record> record_from_json(std::string_view json) try {
  return Json::parse(json).get<Record>();
} catch (const Json::exception&) {
  return std::nullopt;
}

Record record_of(const Communicator& comm, const Settings& settings, const Record& identity) {
  Record record = identity;
  record.emplace("ranks", std::to_string(comm.size()));
  settings.for_each_key([&](const Settings& table, const Key& key, const std::string& name) {
    if (name != "run.output") record.emplace(name, table.spelled(key.name));
  });
  // The order of the parts decides their ids and their random numbers.
  std::vector<std::string> names;
  for (const Settings& part : settings.parts()) names.push_back(part.label());
  if (names.size() > 1) record.emplace("particles.name", to_toml(names));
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
    const Key* key = find_key(address_of(name).key);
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
