// Harwell-Boeing files, and Rutherford-Boeing files, which are the same without right-hand sides.
// After a header of four or five lines come the compressed columns, counted from 1.
#include <array>

#include "core/text.hpp"
#include "io/text_file.hpp"
#include "sparse/files/file_arrays.hpp"
#include "sparse/files/fortran_cards.hpp"
#include "sparse/files/readers.hpp"

namespace sparsec {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// Three letters: the field, the symmetry, and assembled or elemental.
bool is_type_code(std::string_view word) {
  const std::string code = lower_case(word);
  return code.size() == 3 && is_one_of(code[0], "rcpiq") && is_one_of(code[1], "sruhz") &&
         is_one_of(code[2], "ae");
}

/// The counts at the start of a line. Larger ones than this could overflow, and fit no file.
std::vector<GlobalIndex> leading_counts(std::string_view line) {
  constexpr GlobalIndex largest = GlobalIndex{1} << 50U;
  std::vector<GlobalIndex> counts;
  for (auto count = parse_integer(take_word(line)); count && *count >= 0 && *count < largest;
       count = parse_integer(take_word(line))) {
    counts.push_back(*count);
  }
  return counts;
}

/// The outermost brackets of a line, with what they hold.
std::vector<std::string> bracketed(std::string_view line) {
  std::vector<std::string> found;
  int depth = 0;
  for (const char c : line) {
    if (c == '(' && depth++ == 0) found.emplace_back();
    if (depth > 0) found.back() += c;
    if (c == ')' && depth > 0) --depth;
  }
  return found;
}

struct CompressedCards {
  CardArray starts;
  CardArray rows;
  CardArray values;
};

class BoeingFile final : public MatrixFile {
 public:
  explicit BoeingFile(const OpenRequest& request)
      : input_(request.input), lines_(*input_, start_of_text(*input_)) {
    // A title may be blank or missing, so the header is found from its line with the type.
    std::vector<GlobalIndex> card_counts;
    std::string line = next_line();
    for (; card_counts.size() < 3 || !is_type_code(line.substr(0, 3)); line = next_line()) {
      card_counts = leading_counts(line);
    }
    outline_.format = card_counts.size() > 4 ? "Harwell-Boeing" : "Rutherford-Boeing";
    read_type_and_size(line);
    formats_ = bracketed(next_line());
    formats_place_ = input_->place(lines_.line_offset());
    const bool has_values = outline_.field != ValueKind::pattern;
    matrix_ = {add_array(0, outline_.columns + 1), add_array(1, outline_.entries),
               add_array(2, has_values ? outline_.entries * parts() : 0)};
    if (card_counts.size() > 4 && card_counts[4] > 0) read_vectors_line(next_line());
  }

  const Outline& outline() const override { return outline_; }

 private:
  GlobalIndex parts() const { return outline_.complex() ? 2 : 1; }

  std::string next_line() {
    auto line = lines_.next();
    while (line && trim(*line).empty() &&
           std::cmp_less(lines_.next_offset(), longest_text_header)) {
      line = lines_.next();
    }
    if (std::cmp_greater_equal(lines_.next_offset(), longest_text_header)) {
      throw input_error("{}: the header does not end within {}; is the file damaged?",
                        input_->name(), format_bytes(longest_text_header));
    }
    if (!line) throw input_error("{} ends within its header; is it cut short?", input_->name());
    return std::string(trim(*line));
  }

  void read_type_and_size(std::string_view line) {
    constexpr std::array fields{ValueKind::real, ValueKind::complex, ValueKind::integer,
                                ValueKind::pattern};
    using enum Symmetry;
    constexpr std::array symmetries{general, general, symmetric, hermitian, skew};
    const std::string code = lower_case(line.substr(0, 3));
    outline_.place = input_->place(lines_.line_offset());
    if (code[2] == 'e' || code[0] == 'q') {
      throw input_error(
          "{}: the type {} is {}, which sparsec does not read; save the assembled "
          "matrix with its values",
          outline_.place, line.substr(0, 3),
          code[2] == 'e' ? "an elemental matrix" : "a pattern with values elsewhere");
    }
    outline_.field = fields.at(std::string_view("rcip").find(code[0]));
    outline_.symmetry = symmetries.at(std::string_view("urshz").find(code[1]));
    const std::vector<GlobalIndex> size = leading_counts(line.substr(3));
    if (size.size() < 3) {
      throw input_error("{}: expected \"type rows columns entries\", but found {}", outline_.place,
                        in_quotes(line));
    }
    outline_.rows = size[0];
    outline_.columns = size[1];
    outline_.entries = size[2];
    if (outline_.symmetry != general && size[0] != size[1]) {
      throw input_error("{}: a symmetric matrix must be square, but this is {} by {}",
                        outline_.place, size[0], size[1]);
    }
  }

  /// F for full right-hand sides or M for sparse ones, G if guesses follow, X if solutions do.
  void read_vectors_line(std::string_view line) {
    const std::size_t digits = std::min(line.find_first_of("0123456789"), line.size());
    const std::string code = lower_case(line.substr(0, digits));
    const std::vector<GlobalIndex> counts = leading_counts(line.substr(digits));
    sparse_rhs_ = code.starts_with('m');
    if (!(sparse_rhs_ || code.starts_with('f')) || counts.size() < (sparse_rhs_ ? 2U : 1U) ||
        static_cast<double>(counts[0]) * static_cast<double>(outline_.rows) > 1e17) {
      throw input_->error(lines_.line_offset(),
                          "expected F or M and the number of right-hand sides, but found {}",
                          in_quotes(line));
    }
    outline_.rhs_count = counts[0];
    outline_.has_guess = counts[0] > 0 && is_one_of('g', code);
    outline_.complex_vectors = outline_.complex();
    const std::size_t format = std::max<std::size_t>(formats_.size(), 3) - 1;
    const GlobalIndex full = counts[0] * outline_.rows * parts();
    if (sparse_rhs_) {
      rhs_ = {add_array(0, counts[0] + 1), add_array(1, counts[1]),
              add_array(format, counts[1] * parts())};
    } else {
      rhs_.values = add_array(format, full);
    }
    guess_ = add_array(format, outline_.has_guess ? full : 0);
    add_array(format, is_one_of('x', code) ? full : 0);
  }

  /// The next array in the file.
  CardArray add_array(std::size_t format_number, GlobalIndex size) {
    if (size == 0) return {};
    const std::string text = format_number < formats_.size() ? formats_[format_number] : "";
    const auto format = FortranFormat::parse(text);
    if (!format) {
      throw input_error("{}: format {} is {}, but must be like (16I5) or (1P,4E20.12)",
                        formats_place_, format_number + 1, in_quotes(text));
    }
    const CardArray array{*format, card_count_, size};
    card_count_ = array.end_card();
    field_count_ += size;
    return array;
  }

  StoredRows read_part(const Communicator& comm, Role part) override {
    const Cards cards(comm, input_, lines_.next_offset());
    if (cards.count() < card_count_) {
      throw input_error(
          "{}: this size needs {} after the header, but the file ends after {}; is "
          "it cut short?",
          outline_.place, counted(card_count_, "line"), cards.count());
    }
    if (cards.count() > card_count_) {
      throw input_error("{}: the file goes on after all that its header declares",
                        cards.place(card_count_));
    }
    // A format may put millions of fields on one line.
    if (field_count_ > input_->size()) {
      throw input_error("{}: this size needs {}, but the file has only {}; is it cut short?",
                        outline_.place, counted(field_count_, "number"),
                        counted(input_->size(), "byte"));
    }
    const auto indices = [&](const CardArray& array) {
      return IndexArray{
          [&](GlobalIndex first, std::span<GlobalIndex> into) { cards.read(array, first, into); },
          [&](GlobalIndex position) { return cards.place(array.card_of(position)); }, 1};
    };
    const auto values = [&](const CardArray& array) -> ValueArray {
      return [&](GlobalIndex first, Values& into) {
        if (array.size == 0) std::ranges::fill(into.numbers(), 1);
        if (array.size > 0) cards.read(array, first * parts(), into.numbers());
      };
    };
    const auto read_compressed = [&](const EntryShape& shape, const CompressedCards& arrays) {
      require_room_for_compressed(comm, shape, arrays.starts.size, arrays.rows.size);
      return read_compressed_columns(comm, shape, arrays.rows.size, indices(arrays.starts),
                                     indices(arrays.rows), values(arrays.values));
    };
    if (part == Role::matrix) return read_compressed(outline_.shape(), matrix_);
    const EntryShape shape{outline_.place, outline_.rows, outline_.rhs_count, outline_.complex()};
    if (part == Role::rhs && sparse_rhs_) return read_compressed(shape, rhs_);
    return read_dense_columns(comm, shape, values(part == Role::rhs ? rhs_.values : guess_));
  }

  SharedInput input_;
  LineReader lines_;  ///< ends up after the header
  Outline outline_;
  std::vector<std::string> formats_;
  std::string formats_place_;
  GlobalIndex card_count_ = 0;
  GlobalIndex field_count_ = 0;
  CompressedCards matrix_;
  CompressedCards rhs_;  ///< only values, unless they are sparse
  bool sparse_rhs_ = false;
  CardArray guess_;
};

}  // namespace

bool is_boeing(std::string_view head) {
  std::array<std::string_view, 3> lines;
  for (std::string_view& line : lines) line = take_line(head).value_or("");
  const auto has_type_on = [&](std::size_t line) {
    return leading_counts(lines[line - 1]).size() >= 3 && is_type_code(lines[line].substr(0, 3));
  };
  return has_type_on(1) || has_type_on(2);
}

std::unique_ptr<MatrixFile> open_boeing(const OpenRequest& request) {
  return std::make_unique<BoeingFile>(request);
}

}  // namespace sparsec
