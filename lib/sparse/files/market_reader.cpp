#include "sparse/files/market_reader.hpp"

#include <cmath>

#include "comm/exchange.hpp"
#include "core/text.hpp"
#include "sparse/files/market_header.hpp"

namespace sparsec {
namespace {

using Symmetry = MarketHeader::Symmetry;

template <class T>
T parse_value(const TextFile& file, std::string_view word) {
  const auto value = static_cast<T>(file.number(word, "the value"));
  if (!std::isfinite(value)) {
    throw file.error(word,
                     "{} is too large for single precision; set matrix.precision = \"double\"",
                     in_quotes(word));
  }
  return value;
}

GlobalIndex parse_index(const TextFile& file, std::string_view word, std::string_view what,
                        GlobalIndex limit) {
  const auto index = parse_integer(word);
  if (!index) throw file.error(word, "the {} is {}, not a whole number", what, in_quotes(word));
  if (*index < 1 || *index > limit) {
    throw file.error(word, "{} {} is not between 1 and {}{}", what, *index, limit,
                     *index == 0 ? "; Matrix Market counts from 1" : "");
  }
  return *index - 1;
}

template <class T>
Entry<T> parse_entry(const TextFile& file, const MarketHeader& header, std::string_view line) {
  std::string_view rest = line;
  const std::string_view row = take_word(rest);
  const std::string_view column = header.vector ? "1" : take_word(rest);
  const std::string_view value = header.pattern ? "1" : take_word(rest);
  const std::string_view surplus = take_word(rest);
  const bool too_long = !surplus.empty() && !surplus.starts_with('%') && !surplus.starts_with('#');
  if (column.empty() || value.empty() || too_long) {
    throw file.error(line, "expected \"row{}{}\", but found {}", header.vector ? "" : " column",
                     header.pattern ? "" : " value", in_quotes(line));
  }
  return {parse_index(file, row, "row", header.rows),
          parse_index(file, column, "column", header.columns), parse_value<T>(file, value)};
}

/// Calls use(item) for each line, or for each word.
template <class Use>
void for_each_item(std::string_view share, bool by_words, const Use& use) {
  while (auto line = take_data_line(share)) {
    if (!by_words) {
      use(*line);
      continue;
    }
    for (auto word = take_word(*line); !word.empty(); word = take_word(*line)) use(word);
  }
}

void check_count(const Communicator& comm, const TextFile& file, const MarketHeader& header,
                 const Partition& found) {
  if (found.total() < header.entries) {
    throw file.error(header.size_line,
                     "this line declares {}, but the file ends after {}; is it cut short?",
                     counted(header.entries, "entry"), found.total());
  }
  comm.agree([&] {
    if (found.end(comm.rank()) <= header.entries) return;
    GlobalIndex index = found.begin(comm.rank());
    for_each_item(TextFile::share(comm, header.body), header.dense, [&](std::string_view item) {
      if (index++ < header.entries) return;
      throw file.error(item, "the file has {}, but declares only {}; correct the size line",
                       counted(found.total(), "entry"), header.entries);
    });
  });
}

/// A dense file runs down the columns; a symmetric one holds only the lower triangle.
template <class T>
void place_dense(const MarketHeader& header, GlobalIndex first, std::vector<Entry<T>>& entries) {
  const auto top_of = [&](GlobalIndex column) -> GlobalIndex {
    if (header.symmetry == Symmetry::general) return 0;
    return header.symmetry == Symmetry::skew ? column + 1 : column;
  };
  GlobalIndex column = 0;
  GlobalIndex depth = first;
  for (Entry<T>& entry : entries) {
    for (; top_of(column) + depth >= header.rows; ++column) depth -= header.rows - top_of(column);
    entry.row = top_of(column) + depth++;
    entry.column = column;
  }
  std::erase_if(entries, [](const Entry<T>& entry) { return entry.value == T{}; });
}

/// The entries as stored.
template <class T>
std::vector<Entry<T>> read_entries(const Communicator& comm, const TextFile& file,
                                   const MarketHeader& header) {
  std::vector<Entry<T>> entries;
  comm.agree([&] {
    for_each_item(TextFile::share(comm, header.body), header.dense, [&](std::string_view item) {
      entries.push_back(header.dense ? Entry<T>{0, 0, parse_value<T>(file, item)}
                                     : parse_entry<T>(file, header, item));
    });
  });
  const Partition found = comm.partition_of(entries.size());
  check_count(comm, file, header, found);
  if (header.dense) place_dense(header, found.begin(comm.rank()), entries);
  return entries;
}

/// Mirroring a file that lists an entry in both triangles would silently double it.
template <class T>
void refuse_both_triangles(const Communicator& comm, const TextFile& file,
                           const MarketHeader& header, const std::vector<Entry<T>>& entries) {
  const auto is_upper = [](const Entry<T>& entry) { return entry.row < entry.column; };
  const auto is_lower = [](const Entry<T>& entry) { return entry.row > entry.column; };
  const bool has_upper = comm.any(std::ranges::any_of(entries, is_upper));
  const bool has_lower = comm.any(std::ranges::any_of(entries, is_lower));
  if (!has_upper || !has_lower) return;

  const auto places = [&](const auto& keep) {
    std::vector<Entry<T>> folded;
    for (const Entry<T>& entry : entries | std::views::filter(keep)) {
      folded.push_back({std::max(entry.row, entry.column), std::min(entry.row, entry.column), {}});
    }
    return comm.sum(assemble(comm, header.rows, std::move(folded)).values.size());
  };
  const std::size_t upper = places(is_upper);
  const std::size_t lower = places(is_lower);
  if (places([](const Entry<T>& entry) { return entry.row != entry.column; }) < upper + lower) {
    throw file.error(file.text(),
                     "the banner says that one triangle is stored, but entries are given in both; "
                     "if the file holds the whole matrix, change the banner to \"general\"");
  }
}

template <class T>
void mirror(Symmetry symmetry, std::vector<Entry<T>>& entries) {
  const std::size_t stored = entries.size();
  entries.reserve(2 * stored);
  for (std::size_t k = 0; k < stored; ++k) {
    const auto [row, column, value] = entries[k];
    if (row != column)
      entries.push_back({column, row, symmetry == Symmetry::skew ? -value : value});
  }
}

/// Numbers with no header, one per line or all on one line.
template <class T>
std::vector<T> read_bare_numbers(const Communicator& comm, const TextFile& file, GlobalIndex rows) {
  std::string_view after_first = file.text();
  take_data_line(after_first);
  const bool one_line = !take_data_line(after_first);
  std::vector<T> values;
  comm.agree([&] {
    for_each_item(TextFile::share(comm, file.text()), one_line, [&](std::string_view item) {
      if (std::string_view rest = item; take_word(rest) != item) {
        throw file.error(item, "expected one number on each line, but found {}", in_quotes(item));
      }
      values.push_back(parse_value<T>(file, item));
    });
  });
  const GlobalIndex count = comm.sum(static_cast<GlobalIndex>(values.size()));
  if (count != rows) {
    throw input_error("{} holds {}, but the matrix has {}", file.name(), counted(count, "number"),
                      counted(rows, "row"));
  }
  return spread_evenly(comm, std::move(values));
}

}  // namespace

template <class T>
MatrixRows<T> read_matrix(const Communicator& comm, const Path& path, Log& log) {
  const TextFile file(comm, path);
  const MarketHeader header = read_market_header(file, log);
  if (header.rows != header.columns || header.rows == 0) {
    throw file.error(header.size_line,
                     "the matrix is {} by {}, but must be square, with at least one row",
                     header.rows, header.columns);
  }
  std::vector<Entry<T>> entries = read_entries<T>(comm, file, header);
  // This also keeps a wild size line from taking all memory.
  if (const GlobalIndex most = 2 * header.entries; header.rows > most) {
    throw file.error(header.size_line, "{} cannot fill {}, so the matrix is singular",
                     counted(header.entries, "entry"), counted(header.rows, "row"));
  }
  if (header.symmetry != Symmetry::general) {
    refuse_both_triangles(comm, file, header, entries);
    mirror(header.symmetry, entries);
  }
  return assemble(comm, header.rows, std::move(entries));
}

template <class T>
std::vector<T> read_vector(const Communicator& comm, const Path& path, GlobalIndex rows, Log& log) {
  const TextFile file(comm, path);
  if (!has_market_banner(file.text())) {
    log.note("{} has no %%MatrixMarket banner; reading it as a list of numbers", file.name());
    return read_bare_numbers<T>(comm, file, rows);
  }
  const MarketHeader header = read_market_header(file, log);
  const bool lies_flat = header.rows == 1 && header.columns == rows;
  if (!lies_flat && (header.rows != rows || header.columns != 1)) {
    throw file.error(header.size_line, "this is {} by {}, but the matrix needs one column of {}",
                     header.rows, header.columns, counted(rows, "row"));
  }
  std::vector<Entry<T>> entries = read_entries<T>(comm, file, header);
  if (lies_flat) {
    for (Entry<T>& entry : entries) std::swap(entry.row, entry.column);
  }
  return row_sums(assemble(comm, rows, std::move(entries)));
}

template MatrixRows<float> read_matrix(const Communicator&, const Path&, Log&);
template MatrixRows<double> read_matrix(const Communicator&, const Path&, Log&);
template std::vector<float> read_vector(const Communicator&, const Path&, GlobalIndex, Log&);
template std::vector<double> read_vector(const Communicator&, const Path&, GlobalIndex, Log&);

}  // namespace sparsec
