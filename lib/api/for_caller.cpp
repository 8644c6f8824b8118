#include "api/for_caller.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"

namespace sparsec {

void require_one_of(std::string_view option, std::string_view value,
                    const std::vector<std::string_view>& choices) {
  if (std::ranges::count(choices, value) > 0) return;
  throw input_error("{} is {}, but must be one of {}", option, in_quotes(value),
                    fmt::join(choices, ", "));
}

std::string without_table_names(std::string message) {
  for (const std::string_view table : {"solver.", "matrix.", "gravity."}) {
    for (std::size_t at = message.find(table); at < message.size(); at = message.find(table, at)) {
      const char next = message[at + table.size()];
      if (next >= 'a' && next <= 'z') {
        message.erase(at, table.size());
      } else {
        at += table.size();
      }
    }
  }
  return message;
}

ThreadSettings::ThreadSettings(int threads) {
  omp_set_num_threads(threads);
  if (fegetexcept() <= 0) return;
  callers_environments_.resize(threads);
#pragma omp parallel num_threads(threads)
  std::feholdexcept(&callers_environments_[omp_get_thread_num()]);
}

ThreadSettings::~ThreadSettings() {
  if (!callers_environments_.empty()) {
#pragma omp parallel num_threads(callers_environments_.size())
    std::fesetenv(&callers_environments_[omp_get_thread_num()]);
  }
  omp_set_num_threads(callers_threads_);
}

}  // namespace sparsec
