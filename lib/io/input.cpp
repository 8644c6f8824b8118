#include "io/input.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "io/line_counter.hpp"

namespace sparsec {
namespace {

class PlainFile final : public Input {
 public:
  explicit PlainFile(const Path& path)
      : Input(path.string()), descriptor_(open_for_reading(path)) {}
  ~PlainFile() override { close(descriptor_); }

  Offset size() override { return lseek(descriptor_, 0, SEEK_END); }

  std::size_t read(Offset offset, std::span<char> into) override {
    std::size_t done = 0;
    while (done < into.size()) {
      const ssize_t count =
          pread(descriptor_, &into[done], into.size() - done, offset + static_cast<Offset>(done));
      if (count == 0) break;
      if (count < 0 && errno != EINTR) {
        throw run_error("cannot read {}: {}", name(), std::strerror(errno));
      }
      done += std::max<ssize_t>(count, 0);
    }
    return done;
  }

  Path plain_path() const override { return name(); }

 private:
  int descriptor_;
};

}  // namespace

std::string Input::bytes(Offset offset, std::size_t count) {
  std::string found(count, '\0');
  found.resize(read(offset, found));
  return found;
}

std::string Input::place(Offset offset) {
  constexpr Offset block_bytes = 1 << 20;
  LineCounter counter;
  for (Offset at = 0; at < offset; at += block_bytes) {
    counter.pass(bytes(at, std::min(block_bytes, offset - at)));
  }
  return fmt::format("{}:{}", name_, counter.line());
}

SharedInput open_input(const Path& path) { return std::make_shared<PlainFile>(path); }

}  // namespace sparsec
