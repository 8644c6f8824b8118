#include "sparse/files/fortran_cards.hpp"

#include <charconv>
#include <cmath>

#include "core/text.hpp"
#include "io/text_file.hpp"

namespace sparsec {
namespace {

/// Of any number in a format; it keeps their products from overflowing.
constexpr int format_limit = 10000;

std::string without_blanks(std::string_view text) {
  std::string squeezed = lower_case(text);
  std::erase_if(squeezed, [](char c) { return c == ' ' || c == '\t'; });
  return squeezed;
}

/// Removes and returns a number at the start of `text`, if there is one.
int take_number(std::string_view& text, int otherwise) {
  const char* const end = std::to_address(text.end());
  text = {std::from_chars(std::to_address(text.begin()), end, otherwise).ptr, end};
  return otherwise;
}

/// `rest` is what follows the field's letter, such as "20.12)" or "s25.16e3))".
std::optional<FortranFormat> with_field(FortranFormat format, char letter, std::string_view rest) {
  if (std::string_view("iedfg").find(letter) == std::string_view::npos) return std::nullopt;
  if (rest.starts_with('s') || rest.starts_with('n')) rest.remove_prefix(1);
  const int width = take_number(rest, 0);
  if (rest.starts_with('.')) rest.remove_prefix(1);
  const int decimals = take_number(rest, 0);
  if (width < 1 || width > format_limit || decimals < 0 || decimals > format_limit)
    return std::nullopt;
  format.width += width;
  format.decimals = letter == 'i' ? 0 : decimals;
  const bool is_all = rest.find_first_not_of("e0123456789)") == std::string_view::npos;
  return is_all ? std::optional(format) : std::nullopt;
}

/// Some programs declare one width and write another. Their fields are set off by blanks, so a card
/// of the wrong length is split at those if that gives the right count.
void split_card(std::string_view card, const FortranFormat& format, std::size_t count,
                bool may_be_cut, std::vector<std::string_view>& fields) {
  card = card.substr(0, card.find_last_not_of(" \t") + 1);
  const std::size_t length = format.margin + count * format.width;
  fields.clear();
  if (card.size() != length && !may_be_cut) {
    std::string_view rest = card;
    for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) fields.push_back(word);
    if (fields.size() == count) return;
    fields.clear();
  }
  for (std::size_t at = format.margin; at < length && at + format.width <= card.size();
       at += format.width) {
    fields.push_back(trim(card.substr(at, format.width)));
  }
}

}  // namespace

std::optional<FortranFormat> FortranFormat::parse(std::string_view text) {
  const std::string squeezed = without_blanks(text);
  std::string_view rest = squeezed;
  FortranFormat format;
  while (!rest.empty()) {
    const int count = take_number(rest, 1);
    if (rest.empty() || count > format_limit || count < -format_limit) return std::nullopt;
    const char letter = rest.front();
    rest.remove_prefix(1);
    if (letter == 'p') {
      format.scale = count;
      continue;
    }
    if (count < 1 || format.per_card > format_limit) return std::nullopt;
    if (letter == 'x') {
      (format.per_card > 1 ? format.width : format.margin) += count;
      continue;
    }
    format.per_card *= count;
    if (letter == '(' || letter == ',') continue;
    return with_field(format, letter, rest);
  }
  return std::nullopt;
}

std::optional<double> FortranFormat::value_of(std::string_view field) const {
  const bool has_point = field.find('.') != std::string_view::npos;
  if (has_point && scale == 0) {
    if (const auto value = parse_real(field)) return value;
  }
  const std::string text = without_blanks(field);
  const std::size_t split = std::min(text.find_first_of("edq+-", 1), text.size());
  std::string_view exponent = std::string_view(text).substr(split);
  std::int64_t power = -scale;
  if (!exponent.empty()) {
    if (exponent.front() != '+' && exponent.front() != '-') exponent.remove_prefix(1);
    const auto stated = parse_integer(exponent);
    if (!stated || exponent.size() > 6) return std::nullopt;
    power = *stated;
  }
  // Shifting the exponent in the text keeps the rounding exact.
  return parse_real(
      fmt::format("{}e{}", text.substr(0, split), power - (has_point ? 0 : decimals)));
}

Cards::Cards(const Communicator& comm, SharedInput input, Offset start) : input_(std::move(input)) {
  signposts_ = comm.gather_lists<Signpost>(parse_pieces(comm, *input_, start, [](TextPiece piece) {
    GlobalIndex count = 0;
    while (take_line(piece.text)) ++count;
    return Signpost{piece.offset, count};
  }));
  for (Signpost& signpost : signposts_) count_ += std::exchange(signpost.card, count_);
}

LineReader Cards::go_to(GlobalIndex card) const {
  const Signpost& nearest =
      *std::prev(std::ranges::upper_bound(signposts_, card, {}, &Signpost::card));
  LineReader lines(*input_, nearest.offset);
  for (GlobalIndex passed = nearest.card; passed < card; ++passed) lines.next_filled();
  return lines;
}

std::string Cards::place(GlobalIndex card) const {
  LineReader lines = go_to(card);
  lines.next_filled();
  return input_->place(lines.line_offset());
}

template <class Number, class Parse>
void Cards::read_fields(const CardArray& array, GlobalIndex first, std::span<Number> into,
                        const Parse& parse) const {
  if (into.empty()) return;
  const GlobalIndex per_card = array.format.per_card;
  LineReader lines = go_to(array.card_of(first));
  std::vector<std::string_view> fields;
  for (GlobalIndex at = first; at < first + std::ssize(into); ++at) {
    if (at == first || at % per_card == 0) {
      const GlobalIndex count = std::min(per_card, array.size - at / per_card * per_card);
      const std::string_view card = lines.next_filled().value_or("");
      const bool has_no_end = lines.next_offset() - lines.line_offset() == std::ssize(card);
      split_card(card, array.format, count, has_no_end, fields);
      if (std::ssize(fields) < count) {
        throw input_->error(lines.line_offset(),
                            "expected {} of {} characters, as the header says, but found {}",
                            counted(count, "field"), array.format.width, in_quotes(card));
      }
    }
    const std::string_view field = fields[at % per_card];
    const std::optional<Number> number = parse(field);
    if (!number) {
      throw input_->error(lines.line_offset(), "field {} is {}, but must be a {} number",
                          at % per_card + 1, in_quotes(field),
                          std::is_integral_v<Number> ? "whole" : "finite");
    }
    into[at - first] = *number;
  }
}

void Cards::read(const CardArray& array, GlobalIndex first, std::span<GlobalIndex> into) const {
  read_fields(array, first, into, parse_integer);
}

void Cards::read(const CardArray& array, GlobalIndex first, std::span<double> into) const {
  read_fields(array, first, into, [&](std::string_view field) {
    const auto value = array.format.value_of(field);
    return value && std::isfinite(*value) ? value : std::nullopt;
  });
}

}  // namespace sparsec
