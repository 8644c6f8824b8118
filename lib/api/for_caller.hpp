// How the library's solvers behave towards the program that calls them.
#pragma once

#include <omp.h>

#include <cfenv>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace sparsec {

/// Throws unless the option has one of these values.
void require_one_of(std::string_view option, std::string_view value,
                    const std::vector<std::string_view>& choices);

inline std::vector<std::string_view> with_auto(std::vector<std::string_view> choices) {
  choices.insert(choices.begin(), "auto");
  return choices;
}

inline void require_that(bool holds, std::string_view rule) {
  if (!holds) throw input_error("{}", rule);
}

/// The layers' messages name keys such as solver.rtol, where the caller has an option rtol.
std::string without_table_names(std::string message);

/// Runs work for the caller, to whom its errors come as standard exceptions.
template <class Work>
auto for_caller(const Work& work) try {
  return work();
} catch (const Error& error) {
  const std::string message = without_table_names(error.what());
  if (error.code() == ExitCode::bad_input) throw std::invalid_argument(message);
  throw std::runtime_error(message);
}

/// While this lives, OpenMP has so many threads, and none of them traps floating-point exceptions:
/// the kernels compute with infinities on purpose. The caller's settings return at its end.
class ThreadSettings {
 public:
  explicit ThreadSettings(int threads);
  ThreadSettings(const ThreadSettings&) = delete;
  ThreadSettings& operator=(const ThreadSettings&) = delete;
  ~ThreadSettings();

 private:
  int callers_threads_ = omp_get_max_threads();
  std::vector<std::fenv_t> callers_environments_;  ///< by thread; empty if the caller traps nothing
};

}  // namespace sparsec
