// The settings of a run as text, which it keeps to know later what a command would change.
#pragma once

#include <string>
#include <vector>

#include "driver/config/settings.hpp"
#include "driver/summary.hpp"

namespace sparsec {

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
