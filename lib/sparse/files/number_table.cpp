// Bare numbers: one row per line, as numpy.savetxt writes them.
#include "comm/exchange.hpp"
#include "core/text.hpp"
#include "io/room.hpp"
#include "io/text_scan.hpp"
#include "sparse/files/market_header.hpp"
#include "sparse/files/readers.hpp"

namespace sparsec {
namespace {

/// 1.5-2j, (1.5-2j) or 2i as its real and imaginary text; nothing if it has no imaginary part.
std::optional<std::pair<std::string_view, std::string_view>> complex_parts(std::string_view word) {
  if (word.starts_with('(') && word.ends_with(')')) word = word.substr(1, word.size() - 2);
  if (!word.ends_with('j') && !word.ends_with('i')) return std::nullopt;
  word.remove_suffix(1);
  for (std::size_t sign = word.size(); sign-- > 1;) {
    const bool in_exponent = std::string_view("eEdD").find(word[sign - 1]) < 4;
    if ((word[sign] == '+' || word[sign] == '-') && !in_exponent) {
      return std::pair(word.substr(0, sign), word.substr(sign));
    }
  }
  return std::pair("0", word);
}

/// What the start of a file shows of how it is written.
class Dialect {
 public:
  explicit Dialect(std::string_view head) {
    // Where no number has a decimal point, a comma might be one.
    std::string_view lines = head;
    while (const auto line = take_data_line(lines)) {
      has_commas_ = has_commas_ || line->find('.') != std::string_view::npos;
    }
    while (auto line = take_data_line(head)) {
      for (auto word = take(*line); !word.empty(); word = take(*line)) {
        const auto parts = complex_parts(word);
        complex_ = complex_ || (parts && parse_real(parts->second));
      }
    }
  }

  bool complex() const { return complex_; }

  bool is_separator(char c) const { return c == ' ' || c == '\t' || (has_commas_ && c == ','); }

  /// Removes and returns the next word; empty at the end of the line or at a comment.
  std::string_view take(std::string_view& line) const {
    const auto separates = [&](char c) { return is_separator(c); };
    const auto* const first = std::ranges::find_if_not(line, separates);
    const std::string_view word(first, std::find_if(first, line.end(), separates));
    line = {word.end(), line.end()};
    return is_comment(word) ? "" : word;
  }

  void parse(std::string_view word, std::vector<double>& numbers) const {
    const auto parts = complex_ ? complex_parts(word) : std::nullopt;
    numbers.push_back(finite_number(parts ? parts->first : word));
    if (complex_) numbers.push_back(parts ? finite_number(parts->second) : 0);
  }

 private:
  bool has_commas_ = false;
  bool complex_ = false;
};

/// The first line of data. It may hold a whole vector, so it is measured without being kept.
class FirstLine {
 public:
  FirstLine(Input& input, Offset start, const Dialect& dialect) : dialect_(&dialect) {
    for (Offset at = start; !ended_;) {
      const std::string block = input.bytes(at, 1 << 16);
      if (block.empty()) break;
      for (std::size_t k = 0; k < block.size() && !ended_; ++k) add(block[k]);
      at += std::ssize(block);
      if (words_ == 0 && std::cmp_greater(at, longest_text_header)) {
        throw input_error("{} has no number in its first {}", input.name(),
                          format_bytes(longest_text_header));
      }
      if (words_ > 0 && length_ > longest_line_of(words_)) {
        throw input.error(at - static_cast<Offset>(length_),
                          "this line is longer than {}, and is no vector; is the file damaged?",
                          format_bytes(longest_text_line));
      }
    }
  }

  GlobalIndex words() const { return words_; }
  std::size_t length() const { return length_; }

 private:
  void add(char c) {
    if (ends_line(c)) {
      ended_ = words_ > 0;
      if (!ended_) length_ = 0;
      in_comment_ = in_word_ = false;
      return;
    }
    ++length_;
    if (in_comment_) return;
    const bool was_in_word = std::exchange(in_word_, !dialect_->is_separator(c));
    if (!in_word_ || was_in_word) return;
    in_comment_ = is_comment({&c, 1});
    if (!in_comment_) ++words_;
  }

  const Dialect* dialect_;
  GlobalIndex words_ = 0;
  std::size_t length_ = 0;
  bool in_word_ = false;
  bool in_comment_ = false;
  bool ended_ = false;
};

class NumberTable final : public MatrixFile {
 public:
  explicit NumberTable(const OpenRequest& request)
      : input_(request.input), start_(start_of_text(*input_)), dialect_(head_of(*input_)) {
    input_->size();  // refuses damaged or endless gzip data sooner than a scan would
    const FirstLine first(*input_, start_, dialect_);
    words_per_line_ = first.words();
    longest_line_ = longest_line_of(words_per_line_);
    if (words_per_line_ == 0) throw input_error("{} holds no numbers", input_->name());
    // One rank holds all of a line, in a buffer that doubles, and all of its numbers.
    const double one_line =
        2.0 * static_cast<double>(first.length() + words_per_line_ * sizeof(double));
    require_room(*request.comm, one_line * request.comm->size(), input_->name());

    const auto count_lines = [](TextPiece piece) {
      GlobalIndex count = 0;
      while (take_data_line(piece.text)) ++count;
      return count;
    };
    const auto counts = parse_pieces(*request.comm, *input_, start_, count_lines, longest_line_);
    outline_ = {.format = "bare numbers",
                .place = input_->name(),
                .rows = request.comm->sum(std::reduce(counts.begin(), counts.end())),
                .columns = words_per_line_,
                .field = dialect_.complex() ? ValueKind::complex : ValueKind::real,
                .dense = true};
    if (outline_.rows == 1) std::swap(outline_.rows, outline_.columns);
    outline_.entries = outline_.rows * outline_.columns;
    request.log->note("{} has no %%MatrixMarket banner; reading it as {} of {}", input_->name(),
                      counted(outline_.columns, "column"), counted(outline_.rows, "number"));
  }

  const Outline& outline() const override { return outline_; }

 private:
  std::vector<double> parse(std::string_view text) const {
    std::vector<double> numbers;
    while (const auto line = take_data_line(text)) {
      std::string_view rest = *line;
      GlobalIndex count = 0;
      for (auto word = dialect_.take(rest); !word.empty(); word = dialect_.take(rest), ++count) {
        dialect_.parse(word, numbers);
      }
      if (count == words_per_line_) continue;
      throw TextFault(*line, "expected {} on each line, as on the first, but found {}",
                      counted(words_per_line_, "number"), in_quotes(*line));
    }
    return numbers;
  }

  StoredRows read_part(const Communicator& comm, Role /*part*/) override {
    // Lines that are too short are found by the parser; no file has more numbers than this.
    const auto count = static_cast<double>(std::min(outline_.entries, input_->size() / 2 + 1));
    require_room(comm, 2 * count * (outline_.complex() ? sizeof(Complex) : sizeof(double)),
                 outline_.place);
    const auto parse_piece = [&](TextPiece piece) { return parse(piece.text); };
    std::vector<double> numbers;
    for (const auto& more : parse_pieces(comm, *input_, start_, parse_piece, longest_line_)) {
      numbers.insert(numbers.end(), more.begin(), more.end());
    }
    StoredRows stored = StoredRows::share(comm, outline_.rows, outline_.columns, true);
    const GlobalIndex per_row = outline_.columns * (outline_.complex() ? 2 : 1);
    const Partition held = comm.partition_of(numbers.size());
    if (held.total() != outline_.rows * per_row) {
      throw input_error("{} changed while it was read", input_->name());
    }
    std::vector<GlobalIndex> counts(comm.size());
    for (int rank = 0; rank < comm.size(); ++rank) {
      const auto within = [&](GlobalIndex row) {
        return std::clamp(row * per_row, held.begin(comm.rank()), held.end(comm.rank()));
      };
      counts[rank] = within(stored.partition.end(rank)) - within(stored.partition.begin(rank));
    }
    numbers = exchange<double>(comm, numbers, counts).records;
    stored.values = Values::with_size(stored.size() * outline_.columns, outline_.complex());
    std::ranges::copy(numbers, stored.values.numbers().begin());
    return stored;
  }

  SharedInput input_;
  Offset start_;
  Dialect dialect_;
  GlobalIndex words_per_line_ = 0;
  std::size_t longest_line_ = 0;
  Outline outline_;
};

}  // namespace

std::size_t number_columns(std::string_view head) {
  const Dialect dialect(head);
  std::string_view line = take_data_line(head).value_or("");
  // The end of the head may have cut the last word of a long line.
  const bool is_cut = head.empty() && line.size() > 4096;
  std::size_t count = 0;
  for (auto word = dialect.take(line); !word.empty(); word = dialect.take(line), ++count) {
    const auto parts = complex_parts(word);
    if (!parse_real(parts ? parts->second : word) && !(is_cut && line.empty())) return 0;
  }
  return count;
}

std::unique_ptr<MatrixFile> open_number_table(const OpenRequest& request) {
  return std::make_unique<NumberTable>(request);
}

}  // namespace sparsec
