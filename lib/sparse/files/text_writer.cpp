// Matrix Market files and bare numbers.
#include <array>
#include <charconv>

#include "io/gzip.hpp"
#include "sparse/files/writers.hpp"

namespace sparsec {
namespace {

/// A double gets the fewest digits that are read back as the same value.
template <class Number>
void append(std::string& text, Number number, char then) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  text += then;
}

void end_line_with(std::string& text, const Values& values, std::size_t k) {
  append(text, values[k].re, values.complex ? ' ' : '\n');
  if (values.complex) append(text, values[k].im, '\n');
}

std::string banner(const Saved& saved) {
  const StoredRows& rows = saved.rows;
  std::string text =
      fmt::format("%%MatrixMarket matrix {} {} {}\n", rows.dense ? "array" : "coordinate",
                  rows.values.complex ? "complex" : "real",
                  name_of(rows.dense ? Symmetry::general : saved.symmetry));
  if (saved.block_size) text += fmt::format("% ISTL_STRUCT blocked {0} {0}\n", *saved.block_size);
  return text + fmt::format("{} {}", rows.height(), rows.width);
}

}  // namespace

void publish_sections(const Communicator& comm, const Destination& destination,
                      std::vector<std::string> sections) {
  for (std::string& section : sections) {
    if (destination.gzip && !section.empty()) section = gzip(section);
  }
  write_sections(comm, destination.path, sections);
}

void write_market(const Communicator& comm, const Destination& destination, const Saved& saved) {
  const StoredRows& rows = saved.rows;
  std::vector<std::string> sections{banner(saved)};
  if (rows.dense) {
    for (GlobalIndex column = 0; column < rows.width && rows.height() > 0; ++column) {
      std::string& text = sections.emplace_back();
      for (std::size_t row = 0; row < rows.size(); ++row) {
        end_line_with(text, rows.values, row * rows.width + column);
      }
    }
  } else {
    std::string& text = sections.emplace_back();
    GlobalIndex count = 0;
    for (std::size_t own = 0; own < rows.size(); ++own) {
      const GlobalIndex row = rows.first_row() + static_cast<GlobalIndex>(own);
      for (std::size_t entry = rows.row_starts[own]; entry < rows.row_starts[own + 1]; ++entry) {
        if (saved.symmetry != Symmetry::general && rows.columns[entry] > row) break;
        append(text, row + 1, ' ');
        append(text, rows.columns[entry] + 1, ' ');
        end_line_with(text, rows.values, entry);
        ++count;
      }
    }
    sections.front() += fmt::format(" {}", comm.sum(count));
  }
  sections.front() = comm.is_root() ? sections.front() + '\n' : "";
  publish_sections(comm, destination, std::move(sections));
}

/// A complex value is one word, 1.5-2j, since two would be taken for two vectors.
void write_numbers(const Communicator& comm, const Destination& destination, const Saved& saved) {
  const StoredRows& rows = saved.rows;
  std::vector<std::string> sections(1);
  std::string& text = sections.front();
  for (std::size_t k = 0; k < rows.values.size(); ++k) {
    const Complex value = rows.values[k];
    const char separator = (k + 1) % rows.width == 0 ? '\n' : ' ';
    if (rows.values.complex) {
      append(text, value.re, std::signbit(value.im) ? '-' : '+');
      append(text, std::abs(value.im), 'j');
      text += separator;
    } else {
      append(text, value.re, separator);
    }
  }
  publish_sections(comm, destination, std::move(sections));
}

}  // namespace sparsec
