#include "core/log.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "core/text.hpp"

namespace sparsec {
namespace {

// A log that cannot be written must not end the run, so failures are ignored.
void put(std::FILE* stream, const std::string& text) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

/// mpirun gives its ranks a terminal even when its own output goes to a file, so it is asked too.
bool reaches_terminal(std::FILE* stream) {
  if (isatty(fileno(stream)) == 0) return false;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return true;
  std::error_code unknown;
  const std::string target = std::filesystem::read_symlink(
      fmt::format("/proc/{}/fd/{}", getppid(), fileno(stream)), unknown);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

}  // namespace

Log::Log(std::FILE* out, std::FILE* notes)
    : out_(out), notes_(notes), on_terminal_(reaches_terminal(out)) {}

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
