#include "io/tar.hpp"

#include <charconv>
#include <numeric>

#include "core/text.hpp"

namespace sparsec {
namespace {

constexpr Offset record_bytes = 512;

/// They bound the time and the memory that a list takes.
constexpr int most_tar_entries = 2000;
constexpr std::size_t longest_member_path = 1024;

class Member final : public Input {
 public:
  Member(SharedInput archive, const std::string& path, Offset start, Offset size)
      : Input(fmt::format("{}({})", archive->name(), path)),
        archive_(std::move(archive)),
        start_(start),
        size_(size) {}

  Offset size() override { return size_; }

  std::size_t read(Offset offset, std::span<char> into) override {
    const Offset count = std::clamp<Offset>(size_ - offset, 0, std::ssize(into));
    return archive_->read(start_ + offset, into.first(count));
  }

 private:
  SharedInput archive_;
  Offset start_;
  Offset size_;
};

std::string up_to_null(std::string_view field) {
  return std::string(field.substr(0, field.find('\0')));
}

/// Octal, or base 256 if the top bit is set. Negative if it is neither.
Offset number_in(std::string_view field) {
  if (field.starts_with('\x80')) {
    std::uint64_t bits = 0;
    for (const char c : field.substr(1)) bits = bits << 8U | static_cast<unsigned char>(c);
    return static_cast<Offset>(bits);
  }
  field = trim(field);
  Offset number = -1;
  std::from_chars(std::to_address(field.begin()), std::to_address(field.end()), number, 8);
  return number;
}

bool checksum_is_right(std::string header) {
  const Offset stated = number_in(header.substr(148, 8));
  header.replace(148, 8, 8, ' ');
  const auto add = [](Offset sum, char c) { return sum + static_cast<unsigned char>(c); };
  return std::accumulate(header.begin(), header.end(), Offset{0}, add) == stated;
}

std::string path_in(std::string_view header) {
  const bool is_posix = header[262] == '\0';
  const std::string folder = is_posix ? up_to_null(header.substr(345, 155)) : "";
  return Path(folder) / up_to_null(header.substr(0, 100));
}

/// From records that read "length key=value\n". Empty if the key is not there.
std::string extended_value(std::string_view records, std::string_view key) {
  const std::size_t at = records.find(fmt::format(" {}=", key));
  if (at == std::string_view::npos) return "";
  records.remove_prefix(at + key.size() + 2);
  return std::string(records.substr(0, records.find('\n')));
}

}  // namespace

bool is_tar(std::string_view head) {
  return head.size() >= record_bytes && head.substr(257, 5) == "ustar";
}

std::vector<TarMember> list_tar(const SharedInput& archive) {
  const Offset length = archive->size();
  std::vector<TarMember> members;
  std::string extension;  // what one entry says about the next
  int entries = 0;
  for (Offset at = 0; at < length;) {
    const std::string header = archive->bytes(at, record_bytes);
    if (header.find_first_not_of('\0') == std::string::npos) break;
    at += record_bytes;
    const bool is_sound = at <= length && checksum_is_right(header);
    const Offset size = is_sound ? parse_integer(extended_value(extension, "size"))
                                       .value_or(number_in(header.substr(124, 12)))
                                 : -1;
    if (size < 0 || size > length - at) {
      throw input_error("{}: the archive is damaged or cut short; fetch or pack it again",
                        archive->name());
    }

    std::string path = extended_value(std::exchange(extension, ""), "path");
    if (path.empty()) path = path_in(header);
    if (++entries > most_tar_entries || path.size() > longest_member_path) {
      throw input_error("{} has {}; unpack it with tar xf, and name the matrix", archive->name(),
                        entries > most_tar_entries
                            ? "over " + counted(most_tar_entries, "entry")
                            : "a name of over " + counted(longest_member_path, "byte"));
    }
    const char kind = header[156];
    if (kind == '0' || kind == '\0') {
      members.push_back({path, std::make_shared<Member>(archive, path, at, size)});
    } else if (kind == 'x' || kind == 'L') {
      extension = up_to_null(archive->bytes(at, std::min<Offset>(size, 1 << 16)));
      if (kind == 'L') extension.insert(0, " path=");
    }
    at += round_up(size, record_bytes);
  }
  return members;
}

}  // namespace sparsec
