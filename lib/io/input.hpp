#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "io/files.hpp"

namespace sparsec {

/// A position in an input, or a count of its bytes.
using Offset = std::int64_t;

/// Bytes that one thread reads from any position: a file, what a gzip file holds, or a member of an
/// archive. Nothing is mapped, so what has been read does not stay in the rank's memory.
class Input {
 public:
  explicit Input(std::string name) : name_(std::move(name)) {}
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  virtual ~Input() = default;

  const std::string& name() const { return name_; }

  /// May have to read all of it, once.
  virtual Offset size() = 0;

  /// Returns how many bytes there were, which is fewer than asked for only at the end.
  virtual std::size_t read(Offset offset, std::span<char> into) = 0;

  /// The file that holds exactly these bytes, or an empty path.
  virtual Path plain_path() const { return {}; }

  /// Up to `count` bytes.
  std::string bytes(Offset offset, std::size_t count);

  /// "name:line". Lines are counted here, so that nobody has to until something is wrong.
  std::string place(Offset offset);

  template <class... Args>
  Error error(Offset offset, fmt::format_string<Args...> format, Args&&... args) {
    return input_error("{}: {}", place(offset), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  std::string name_;
};

using SharedInput = std::shared_ptr<Input>;

SharedInput open_input(const Path& path);

}  // namespace sparsec
