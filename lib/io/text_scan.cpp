#include "io/text_scan.hpp"

#include <omp.h>

#include <cmath>
#include <cstring>
#include <exception>

#include "core/text.hpp"

namespace sparsec {
namespace {

/// Small enough to stay in a core's cache with what is made of it.
constexpr std::size_t piece_bytes = 1 << 18;
constexpr std::size_t pieces_per_thread = 4;

Error endless_line(Input& input, Offset at, std::size_t longest) {
  return input.error(at, "this line is longer than {}; is the file damaged?",
                     format_bytes(static_cast<double>(longest)));
}

/// Where the line that holds the byte before `offset` is over.
Offset next_line_start(Input& input, Offset offset, std::size_t longest) {
  for (Offset at = offset - 1;; at += piece_bytes) {
    if (std::cmp_greater(at - offset, longest)) throw endless_line(input, offset, longest);
    const std::string block = input.bytes(at, piece_bytes);
    const std::size_t end = line_end(block, 0);
    if (end < piece_bytes) return at + static_cast<Offset>(std::min(end + 1, block.size()));
  }
}

std::vector<TextPiece> cut_into_pieces(Input& input, TextPiece whole, std::size_t longest) {
  std::vector<TextPiece> pieces;
  while (!whole.text.empty()) {
    const std::size_t end = line_end(whole.text, std::min(piece_bytes, whole.text.size()));
    if (end > longest) {
      const std::size_t last_line = whole.text.find_last_of("\r\n", piece_bytes) + 1;
      if (end - last_line > longest) throw endless_line(input, whole.offset + last_line, longest);
    }
    pieces.push_back({whole.offset, whole.text.substr(0, end + 1)});
    whole.offset += std::ssize(pieces.back().text);
    whole.text.remove_prefix(pieces.back().text.size());
  }
  return pieces;
}

void parse_on_threads(Input& input, std::span<const TextPiece> pieces, std::size_t first_number,
                      const std::function<void(std::size_t, TextPiece)>& parse) {
  std::vector<std::exception_ptr> failures(pieces.size());
#pragma omp parallel for schedule(dynamic) if (pieces.size() > 1)
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    try {
      parse(first_number + k, pieces[k]);
    } catch (const std::exception&) {
      failures[k] = std::current_exception();
    }
  }
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    try {
      if (failures[k]) std::rethrow_exception(failures[k]);
    } catch (const TextFault& fault) {
      throw input.error(pieces[k].offset + (fault.at - pieces[k].text.data()), "{}", fault.what());
    }
  }
}

}  // namespace

Offset start_of_text(Input& input) {
  return input.bytes(0, byte_order_mark.size()) == byte_order_mark ? std::ssize(byte_order_mark)
                                                                   : 0;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t end = line_end(buffer_, used_);
  // One byte past the line's end must be known, to tell CR from CR LF.
  while (end + 1 >= buffer_.size()) {
    const std::string more = input_->bytes(buffer_offset_ + std::ssize(buffer_), 1 << 16);
    if (more.empty()) break;
    buffer_.erase(0, used_).append(more);
    end = line_end(buffer_, end - used_);
    buffer_offset_ += static_cast<Offset>(std::exchange(used_, 0));
    if (end > longest_text_line) throw endless_line(*input_, buffer_offset_, longest_text_line);
  }
  if (used_ == buffer_.size()) return std::nullopt;
  line_offset_ = next_offset();
  const std::string_view line = std::string_view(buffer_).substr(used_, end - used_);
  used_ = std::min(end + (buffer_.compare(end, 2, "\r\n") == 0 ? 2 : 1), buffer_.size());
  return line;
}

std::optional<std::string_view> LineReader::next_filled() {
  auto line = next();
  while (line && trim(*line).empty()) line = next();
  return line;
}

double finite_number(std::string_view word) {
  const auto value = parse_real(word);
  if (!value) throw TextFault(word, "the value is {}, which is not a number", in_quotes(word));
  if (!std::isfinite(*value)) {
    throw TextFault(word, "the value is {}, but must be a finite number", in_quotes(word));
  }
  return *value;
}

void scan_pieces(const Communicator& comm, Input& input, Offset start, std::size_t longest_line,
                 const std::function<void(std::size_t count)>& expect,
                 const std::function<void(std::size_t number, TextPiece)>& parse) {
  comm.agree([&] {
    const Partition shares = Partition::even(input.size() - start, comm.size());
    const auto cut = [&](Offset at) {
      return at == 0 ? start : next_line_start(input, start + at, longest_line);
    };
    const Offset end = cut(shares.end(comm.rank()));
    Offset offset = cut(shares.begin(comm.rank()));

    const Offset batch_bytes = piece_bytes * pieces_per_thread * omp_get_max_threads();
    std::string buffer;    // starts at `offset`
    std::size_t held = 0;  // the start of a line that the last batch did not finish
    std::size_t count = 0;
    while (offset < end) {
      const Offset unread = end - offset - static_cast<Offset>(held);
      const std::size_t wanted = std::min(batch_bytes, unread);
      buffer.resize(held + wanted);
      const std::span<char> fresh = std::span(buffer).subspan(held);
      if (input.read(end - unread, fresh) < wanted) {
        throw input_error("{} shrank while it was read", input.name());
      }
      std::size_t whole = buffer.size();
      if (unread > batch_bytes) {
        const std::size_t last = std::string_view(buffer).substr(held).find_last_of("\r\n");
        whole = last == std::string_view::npos ? 0 : held + last + 1;
      }

      const auto pieces =
          cut_into_pieces(input, {offset, std::string_view(buffer).substr(0, whole)}, longest_line);
      expect(count + pieces.size());
      parse_on_threads(input, pieces, count, parse);
      count += pieces.size();
      offset += static_cast<Offset>(whole);
      held = buffer.size() - whole;
      if (held > longest_line) throw endless_line(input, offset, longest_line);
      if (whole > 0) std::memmove(buffer.data(), &buffer[whole], held);
    }
  });
}

}  // namespace sparsec
