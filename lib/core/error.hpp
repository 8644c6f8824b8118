#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace sparsec {

/// How the program ends. Batch scripts rely on these numbers.
enum class ExitCode {
  complete = 0,
  failed = 1,
  bad_input = 2,
  not_converged = 3,
  out_of_time = 75,
  stopped = 76,
};

/// A failure whose message is fit to show a user: the place, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

/// The user can mend it: a flag, a config or an input file.
template <class... Args>
Error input_error(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitCode::bad_input, fmt::format(format, std::forward<Args>(args)...)};
}

/// It went wrong on the way: disk, device, memory, or a value that is not finite.
template <class... Args>
Error run_error(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitCode::failed, fmt::format(format, std::forward<Args>(args)...)};
}

/// The exception being handled, whatever its type, as an Error.
inline Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return run_error("out of memory; spread the problem over more nodes");
  } catch (const std::exception& error) {
    return run_error("{}", error.what());
  }
}

}  // namespace sparsec
