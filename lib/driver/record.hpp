// The settings of a run as text, which it keeps to know later what a command would change.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/config/settings.hpp"

namespace sparsec {

/// By key, with each input file standing as its checksum.
using Record = std::map<std::string, std::string, std::less<>>;

std::string to_json(const Record& record);
std::optional<Record> record_from_json(std::string_view json);

/// The settings and the rank count. What `identity` has stands in place of the setting.
Record record_of(const Communicator& comm, const Settings& settings, const Record& identity);

struct Change {
  Key::Role role;
  std::string text;  ///< "time.end was 1.0 and is now 2.0"
};

std::vector<Change> changes_between(const Record& earlier, const Record& now);

/// The texts of the changes with this role.
std::vector<std::string> changes_of(Key::Role role, const Record& earlier, const Record& now);

}  // namespace sparsec
