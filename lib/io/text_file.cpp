#include "io/text_file.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "io/line_counter.hpp"

namespace sparsec {
namespace {

void require_text(const std::string& name, std::string_view contents) {
  const auto refusal = [&](std::string_view kind, std::string_view remedy) {
    return input_error("{} is {}; {}", name, kind, remedy);
  };
  if (contents.starts_with("\x1f\x8b")) {
    throw refusal("compressed with gzip", "unpack it first, with gunzip or tar xf");
  }
  if (contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff")) {
    throw refusal("UTF-16 text", "save it as UTF-8");
  }
  constexpr std::string_view formats = "a config must be text";
  if (contents.starts_with("\x89HDF")) throw refusal("an HDF5 file", formats);
  if (contents.substr(0, 1024).find('\0') != std::string_view::npos) {
    throw refusal("a binary file", formats);
  }
}

}  // namespace

std::optional<std::string_view> take_line(std::string_view& text) {
  while (!text.empty()) {
    const std::size_t length = line_end(text, 0);
    const std::string_view line = trim(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
    if (!line.empty()) return line;
  }
  return std::nullopt;
}

TextFile::TextFile(const Communicator& comm, const Path& path) : name_(path.string()) {
  comm.agree([&] { text_ = file_.emplace(path).contents(); });
  require_text(name_, text_);
  if (text_.starts_with(byte_order_mark)) text_.remove_prefix(byte_order_mark.size());
}

std::string_view TextFile::share(const Communicator& comm, std::string_view lines) {
  const Partition bytes = Partition::even(std::ssize(lines), comm.size());
  const auto cut = [&](std::size_t at) { return at == 0 ? 0 : line_end(lines, at); };
  const std::size_t first = cut(bytes.begin(comm.rank()));
  return lines.substr(first, cut(bytes.end(comm.rank())) - first);
}

std::string TextFile::place(std::string_view at) const {
  LineCounter counter;
  counter.pass(text_.substr(0, at.data() - text_.data()));
  return fmt::format("{}:{}", name_, counter.line());
}

void TextFile::check_length(std::string_view line) const {
  if (line.size() <= longest_text_line) return;
  throw error(line, "this line is longer than {}; is the file damaged?",
              format_bytes(longest_text_line));
}

double TextFile::number(std::string_view word, std::string_view what) const {
  const auto value = parse_real(word);
  if (!value) throw error(word, "{} is {}, which is not a number", what, in_quotes(word));
  if (!std::isfinite(*value)) {
    throw error(word, "{} is {}, but must be a finite number", what, in_quotes(word));
  }
  return *value;
}

}  // namespace sparsec
