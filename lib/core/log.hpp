#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <string_view>
#include <utility>

namespace sparsec {

/// What a run tells its user. All ranks may call it alike: only one of them holds a log that
/// speaks.
class Log {
 public:
  /// A log that says nothing.
  Log() = default;

  /// Reports go to `out`, notes and complaints to `notes`.
  Log(std::FILE* out, std::FILE* notes);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log() { clear_status(); }

  template <class... Args>
  void info(fmt::format_string<Args...> format, Args&&... args) {
    write(out_, fmt::format(format, std::forward<Args>(args)...));
  }

  /// Something that was assumed for the user, or that deserves a second look.
  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    write(notes_, "note: " + fmt::format(format, std::forward<Args>(args)...));
  }

  /// Why the user did not get what was asked for.
  template <class... Args>
  void complain(fmt::format_string<Args...> format, Args&&... args) {
    write(notes_, fmt::format(format, std::forward<Args>(args)...));
  }

  /// On a terminal, a line that the next one replaces; in a file, an ordinary line.
  void status(std::string_view line);

  bool on_terminal() const { return on_terminal_; }

 private:
  void clear_status();
  void write(std::FILE* stream, std::string_view line);

  std::FILE* out_ = nullptr;
  std::FILE* notes_ = nullptr;
  bool on_terminal_ = false;
  bool status_shown_ = false;
};

}  // namespace sparsec
