#include "core/log.hpp"

#include <unistd.h>

#include <string>

#include "core/text.hpp"

namespace sparsec {
namespace {

// A log that cannot be written must not end the run, so failures are ignored.
void put(std::FILE* stream, const std::string& text) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

}  // namespace

Log::Log(std::FILE* out, std::FILE* notes)
    : out_(out), notes_(notes), on_terminal_(isatty(fileno(out)) != 0) {}

void Log::status(std::string_view line) {
  if (!on_terminal_) {
    write(out_, line);
    return;
  }
  put(out_, fmt::format("\r{}\x1b[K", line));
  status_shown_ = true;
}

void Log::clear_status() {
  if (std::exchange(status_shown_, false)) put(out_, "\r\x1b[K");
}

void Log::write(std::FILE* stream, std::string_view line) {
  if (stream == nullptr) return;
  clear_status();
  put(stream, printable(line) + '\n');
}

}  // namespace sparsec
