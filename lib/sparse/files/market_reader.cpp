// Matrix Market files. Each rank parses its share of the lines, then sends the entries to the ranks
// that own their rows.
#include <atomic>

#include "core/text.hpp"
#include "io/room.hpp"
#include "io/text_file.hpp"
#include "io/text_scan.hpp"
#include "sparse/files/market_entry.hpp"
#include "sparse/files/readers.hpp"

namespace sparsec {
namespace {

/// Calls use(entry, at) for each entry. Those of an array have no place yet.
template <class Use>
void for_each_entry(const MarketHeader& header, std::string_view text, const Use& use) {
  while (!text.empty()) {
    ParsedEntry entry;
    if (const std::size_t length = header.dense ? 0 : parse_usual_entry(header, text, entry)) {
      use(entry, text);
      text.remove_prefix(length);
      continue;
    }
    const auto line = take_data_line(text);
    if (!line) return;
    if (!header.dense) {
      use(parse_entry(header, *line), *line);
      continue;
    }
    std::string_view rest = *line;
    for (auto word = take_word(rest); !word.empty() && !is_comment(word); word = take_word(rest)) {
      const std::string_view imaginary = header.complex() ? take_word(rest) : "0";
      if (imaginary.empty()) {
        throw TextFault(word, "expected \"real imaginary\", but found {}", in_quotes(*line));
      }
      use({{0, 0}, {finite_number(word), finite_number(imaginary)}}, word);
    }
  }
}

EntryBlock parse_block(const MarketHeader& header, std::string_view text) {
  unsigned line_count = 1;
#pragma omp simd reduction(+ : line_count)
  for (const char c : text) line_count += c == '\n' ? 1 : 0;
  EntryBlock block;
  block.places.reserve(line_count);
  block.numbers.reserve(header.complex() ? 2 * line_count : line_count);
  for_each_entry(header, text, [&](const ParsedEntry& entry, std::string_view /*at*/) {
    block.places.push_back(entry.place);
    block.numbers.push_back(entry.parts[0]);
    if (header.complex()) block.numbers.push_back(entry.parts[1]);
  });
  if (2 * block.places.size() < line_count) {  // blank lines and comments need no room
    block.places.shrink_to_fit();
    block.numbers.shrink_to_fit();
  }
  return block;
}

/// An array runs down the columns; a symmetric one holds only the lower triangle. Its zeros are no
/// entries, but -0 is kept, so that vectors are read exactly.
void place_array(const MarketHeader& header, GlobalIndex first, std::span<EntryBlock> blocks) {
  const auto top_of = [&](GlobalIndex column) -> GlobalIndex {
    if (header.symmetry == Symmetry::general) return 0;
    return header.symmetry == Symmetry::skew ? column + 1 : column;
  };
  const std::size_t parts = header.complex() ? 2 : 1;
  GlobalIndex column = 0;
  GlobalIndex depth = first;
  for (EntryBlock& block : blocks) {
    EntryBlock kept;
    for (std::size_t k = 0; k < block.places.size(); ++k, ++depth) {
      for (; top_of(column) + depth >= header.rows; ++column) depth -= header.rows - top_of(column);
      const auto value = std::span(block.numbers).subspan(k * parts, parts);
      if (std::ranges::all_of(value, [](double x) { return x == 0 && !std::signbit(x); })) continue;
      kept.places.push_back({top_of(column) + depth, column});
      for (const double part : value) kept.numbers.push_back(part);
    }
    block = std::move(kept);
  }
}

class MarketFile final : public MatrixFile {
 public:
  explicit MarketFile(const OpenRequest& request)
      : input_(request.input), header_(read_market_header(*input_, *request.log)) {}

  const Outline& outline() const override { return header_; }

 private:
  StoredRows read_part(const Communicator& comm, Role /*part*/) override {
    check_declared_entries(comm);
    std::vector<EntryBlock> blocks;
    std::vector<GlobalIndex> counts;
    std::atomic<GlobalIndex> count = 0;
    const auto expect = [&](std::size_t pieces) {
      blocks.resize(pieces);
      counts.resize(pieces);
    };
    const auto parse = [&](std::size_t number, TextPiece piece) {
      EntryBlock block = parse_block(header_, piece.text);
      counts[number] = std::ssize(block.places);
      const GlobalIndex so_far = count += counts[number];
      // A surplus is only counted, since room was found for no more than was declared.
      if (so_far <= header_.entries) blocks[number] = std::move(block);
    };
    scan_pieces(comm, *input_, header_.body, longest_line(), expect, parse);
    const Partition found = comm.partition_of(count);
    if (found.total() < header_.entries) {
      throw input_error("{}: this line declares {}, but the file ends after {}; is it cut short?",
                        header_.place, counted(header_.entries, "entry"), found.total());
    }
    if (found.total() > header_.entries) refuse_surplus(comm, found, counts);
    if (header_.dense) place_array(header_, found.begin(comm.rank()), blocks);
    return assemble_blocks(comm, header_.shape(), std::move(blocks));
  }

  std::size_t longest_line() const { return longest_line_of(header_.dense ? header_.entries : 0); }

  /// An entry takes at least a digit and a blank.
  void check_declared_entries(const Communicator& comm) {
    Offset bytes = 0;
    comm.agree([&] { bytes = input_->size() - header_.body; });
    if (header_.entries > bytes / 2 + 1) {
      throw input_error("{}: this line declares {}, but the file ends after {}; is it cut short?",
                        header_.place, counted(header_.entries, "entry"),
                        counted(bytes, "more byte"));
    }
    const double each = sizeof(Place) + (header_.complex() ? sizeof(Complex) : sizeof(double));
    require_room(comm, each * static_cast<double>(header_.entries), header_.place);
  }

  /// Parses the file again, to find the line of the first entry too many.
  void refuse_surplus(const Communicator& comm, const Partition& found,
                      std::span<const GlobalIndex> counts) {
    std::vector<GlobalIndex> firsts{found.begin(comm.rank())};
    for (const GlobalIndex count : counts) firsts.push_back(firsts.back() + count);
    const auto search = [&](std::size_t number, TextPiece piece) {
      GlobalIndex index = firsts.at(number);
      for_each_entry(header_, piece.text, [&](const ParsedEntry& /*entry*/, std::string_view at) {
        if (index++ < header_.entries) return;
        throw TextFault(at, "the file has {}, but declares only {}; correct the size line",
                        counted(found.total(), "entry"), header_.entries);
      });
    };
    scan_pieces(comm, *input_, header_.body, longest_line(), [](std::size_t /*count*/) {}, search);
    throw input_error("{} changed while it was read", input_->name());
  }

  SharedInput input_;
  MarketHeader header_;
};

}  // namespace

std::unique_ptr<MatrixFile> open_market(const OpenRequest& request) {
  return std::make_unique<MarketFile>(request);
}

}  // namespace sparsec
