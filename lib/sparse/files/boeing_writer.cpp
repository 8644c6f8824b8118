// Rutherford-Boeing files.
#include <iterator>

#include "sparse/files/entry_blocks.hpp"
#include "sparse/files/writers.hpp"

namespace sparsec {
namespace {

constexpr GlobalIndex card_width = 80;

/// This rank's part of an array whose cards run on across the ranks.
class CardWriter {
 public:
  CardWriter(const Communicator& comm, std::size_t own_size, GlobalIndex width)
      : width_(width), per_card_(card_width / width) {
    const Partition fields = comm.partition_of(own_size);
    next_ = fields.begin(comm.rank());
    size_ = fields.total();
  }

  void add(GlobalIndex index) {
    fmt::format_to(std::back_inserter(text_), "{:{}}", index, width_);
    end_field();
  }

  void add(double number) {
    fmt::format_to(std::back_inserter(text_), "{:{}.16E}", number, width_);
    end_field();
  }

  GlobalIndex cards() const { return divide_up(size_, per_card_); }

  std::string format(char letter, std::string_view decimals = "") const {
    return fmt::format("({}{}{}{})", per_card_, letter, width_, decimals);
  }

  std::string take_text() { return std::move(text_); }

 private:
  void end_field() {
    ++next_;
    if (next_ % per_card_ == 0 || next_ == size_) text_ += '\n';
  }

  GlobalIndex width_;
  GlobalIndex per_card_;
  GlobalIndex next_ = 0;
  GlobalIndex size_ = 0;
  std::string text_;
};

/// With a blank before each field, for readers that split at blanks.
GlobalIndex width_for(GlobalIndex largest) { return std::ssize(std::to_string(largest)) + 1; }

std::string type_code(const Saved& saved) {
  const bool complex = saved.rows.values.complex;
  const std::string_view letters = complex ? "uszh" : "uszs";
  const bool is_square = saved.rows.height() == saved.rows.width;
  return {complex ? 'c' : 'r', is_square ? letters[static_cast<std::size_t>(saved.symmetry)] : 'r',
          'a'};
}

}  // namespace

void write_boeing(const Communicator& comm, const Destination& destination, const Saved& saved) {
  const StoredRows& matrix = saved.rows;
  const StoredRows columns = transposed(
      comm, {destination.path, matrix.width, matrix.height(), matrix.values.complex}, matrix);
  // Of a symmetric matrix, a column is stored from the diagonal down.
  const auto stored_part = [&](std::size_t own) {
    const GlobalIndex top = saved.symmetry == Symmetry::general
                                ? 0
                                : columns.first_row() + static_cast<GlobalIndex>(own);
    const std::size_t end = columns.row_starts[own + 1];
    std::size_t first = columns.row_starts[own];
    while (first < end && columns.columns[first] < top) ++first;
    return std::pair(first, end);
  };
  std::size_t count = 0;
  for (std::size_t own = 0; own < columns.size(); ++own) {
    count += stored_part(own).second - stored_part(own).first;
  }
  const Partition entries = comm.partition_of(count);

  constexpr GlobalIndex value_width = 25;
  const std::size_t parts = columns.values.parts();
  CardWriter starts(comm, columns.size() + (comm.is_root() ? 1 : 0),
                    width_for(entries.total() + 1));
  CardWriter rows(comm, count, width_for(matrix.height()));
  CardWriter values(comm, count * parts, value_width);
  GlobalIndex next = entries.begin(comm.rank()) + 1;
  if (comm.is_root()) starts.add(next);
  for (std::size_t own = 0; own < columns.size(); ++own) {
    for (auto [entry, end] = stored_part(own); entry < end; ++entry, ++next) {
      rows.add(columns.columns[entry] + 1);
      for (const double part : columns.values.numbers().subspan(entry * parts, parts)) {
        values.add(part);
      }
    }
    starts.add(next);
  }

  std::vector<std::string> sections(1);
  if (comm.is_root()) {
    sections.front() = fmt::format(
        "{:72}{:8}\n{:14}{:14}{:14}{:14}\n{:14}{:14}{:14}{:14}{:14}\n{:16}{:16}{:20}\n",
        "Written by sparsec", "0", starts.cards() + rows.cards() + values.cards(), starts.cards(),
        rows.cards(), values.cards(), type_code(saved), matrix.height(), matrix.width,
        entries.total(), 0, starts.format('I'), rows.format('I'), values.format('E', ".16"));
  }
  for (CardWriter* array : {&starts, &rows, &values}) sections.push_back(array->take_text());
  publish_sections(comm, destination, std::move(sections));
}

}  // namespace sparsec
