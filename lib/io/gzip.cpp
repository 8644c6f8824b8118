#include "io/gzip.hpp"

#include <zlib.h>

#include <deque>
#include <limits>

#include "core/text.hpp"

namespace sparsec {
namespace {

constexpr std::string_view gzip_magic = "\x1f\x8b";
constexpr int gzip_window = MAX_WBITS + 16;
constexpr std::size_t buffer_bytes = 1 << 17;

/// Deflate reaches 1032 to 1, and this ratio only on a few bytes that repeat without end. Up to
/// some size that may be a constant vector. Beyond it, a small file could keep all ranks busy.
constexpr Offset bomb_ratio = 500;
constexpr Offset bomb_bytes = 128 << 20;

/// All that is needed to go on unpacking from some point.
struct Cursor {
  z_stream stream{};
  Offset packed = 0;
  Offset position = 0;
  bool ended = false;

  Cursor() {
    if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  Cursor(const Cursor& other) : packed(other.packed), position(other.position), ended(other.ended) {
    // zlib only reads the source, but does not say so.
    if (inflateCopy(&stream, const_cast<z_stream*>(&other.stream)) != Z_OK) throw std::bad_alloc();
    stream.avail_in = 0;
  }
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { inflateEnd(&stream); }
};

/// Leaves bookmarks as it goes, so that going back does not mean starting again.
class GzipContents final : public Input {
 public:
  explicit GzipContents(SharedInput packed) : Input(packed->name()), packed_(std::move(packed)) {}

  Offset size() override {
    if (size_ < 0) seek(std::numeric_limits<Offset>::max());
    return size_;
  }

  std::size_t read(Offset offset, std::span<char> into) override {
    seek(offset);
    last_read_ = std::make_unique<Cursor>(*cursor_);
    std::size_t done = 0;
    while (done < into.size() && !cursor_->ended) done += unpack(into.subspan(done));
    return done;
  }

 private:
  void seek(Offset offset) {
    const Cursor* nearest =
        &*std::prev(std::ranges::upper_bound(bookmarks_, offset, {}, &Cursor::position));
    if (last_read_ && last_read_->position <= offset && last_read_->position > nearest->position) {
      nearest = last_read_.get();
    }
    if (offset < cursor_->position || nearest->position > cursor_->position) {
      cursor_ = std::make_unique<Cursor>(*nearest);
    }
    while (cursor_->position < offset && !cursor_->ended) {
      unpack(std::span(skipped_).first(std::min<Offset>(buffer_bytes, offset - cursor_->position)));
    }
  }

  /// Fills some of `into`, and returns how much.
  std::size_t unpack(std::span<char> into) {
    z_stream& stream = cursor_->stream;
    if (stream.avail_in == 0) {
      stream.avail_in = packed_->read(cursor_->packed, block_);
      stream.next_in = reinterpret_cast<const Bytef*>(block_.data());
    }
    const uInt offered = stream.avail_in;
    const auto room = static_cast<uInt>(std::min(into.size(), 8 * buffer_bytes));
    stream.next_out = reinterpret_cast<Bytef*>(into.data());
    stream.avail_out = room;
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw input_error("{}: the gzip data is {}; fetch or pack the file again", name(),
                        status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    const std::size_t count = room - stream.avail_out;
    cursor_->packed += offered - stream.avail_in;
    cursor_->position += static_cast<Offset>(count);
    if (status == Z_STREAM_END) end_member();
    if (cursor_->position > std::max(bomb_bytes, bomb_ratio * cursor_->packed)) {
      throw input_error(
          "{} unpacks to over {}, and over {} times its size; if that is right, unpack it first, "
          "with gunzip",
          name(), format_bytes(bomb_bytes), bomb_ratio);
    }

    // A bookmark takes 40 kB, so they thin out: a terabyte gets about 700.
    const Offset last = bookmarks_.back().position;
    if (cursor_->position > last + std::max<Offset>(1 << 20, last / 64)) {
      bookmarks_.push_back(*cursor_);
    }
    return count;
  }

  /// Like gunzip, this ignores whatever follows the last member.
  void end_member() {
    const std::string_view next(reinterpret_cast<const char*>(cursor_->stream.next_in),
                                cursor_->stream.avail_in);
    cursor_->ended = !next.starts_with(gzip_magic) &&
                     packed_->bytes(cursor_->packed, gzip_magic.size()) != gzip_magic;
    if (cursor_->ended) size_ = cursor_->position;
    inflateReset(&cursor_->stream);
  }

  SharedInput packed_;
  std::deque<Cursor> bookmarks_ = std::deque<Cursor>(1);
  std::unique_ptr<Cursor> cursor_ = std::make_unique<Cursor>();
  std::unique_ptr<Cursor> last_read_;  ///< where it began; readers often look twice
  std::vector<char> block_ = std::vector<char>(buffer_bytes);
  std::vector<char> skipped_ = std::vector<char>(buffer_bytes);
  Offset size_ = -1;  ///< until the end has been seen
};

}  // namespace

SharedInput unpacked(SharedInput input) {
  if (input->bytes(0, gzip_magic.size()) != gzip_magic) return input;
  return std::make_shared<GzipContents>(std::move(input));
}

bool ends_in_gz(const Path& path) { return lower_case(path.extension().string()) == ".gz"; }

std::string gzip(std::string_view bytes) {
  constexpr int memory_level = 8;  // zlib's default
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
  std::string packed;
  std::string block(buffer_bytes, '\0');
  for (int status = Z_OK; status != Z_STREAM_END;) {
    const auto offered = static_cast<uInt>(std::min(bytes.size(), buffer_bytes));
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = buffer_bytes;
    status = deflate(&stream, offered == bytes.size() ? Z_FINISH : Z_NO_FLUSH);
    bytes.remove_prefix(offered - stream.avail_in);
    packed.append(block, 0, buffer_bytes - stream.avail_out);
  }
  return packed;
}

}  // namespace sparsec
