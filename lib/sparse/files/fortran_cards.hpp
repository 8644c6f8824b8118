// Arrays as Fortran writes them: in fields of fixed width, so many to a line, or "card".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text_scan.hpp"

namespace sparsec {

struct FortranFormat {
  GlobalIndex per_card = 1;
  std::size_t margin = 0;
  std::size_t width = 0;
  int decimals = 0;  ///< implied where a field has no point
  int scale = 0;     ///< the power of ten that a field with no exponent was multiplied by

  /// One repeated number, as in (16I5), (1P,4D20.12) or (8(1X,F9.3)).
  static std::optional<FortranFormat> parse(std::string_view text);

  /// Blanks are ignored, and an exponent may have any of E, D and Q, or only its sign.
  std::optional<double> value_of(std::string_view field) const;
};

/// An array that starts on a card of its own.
struct CardArray {
  FortranFormat format;
  GlobalIndex first_card = 0;
  GlobalIndex size = 0;

  GlobalIndex card_of(GlobalIndex position) const {
    return first_card + position / format.per_card;
  }
  GlobalIndex end_card() const { return first_card + divide_up(size, format.per_card); }
};

/// The lines of a file that are not blank. The ranks count them together; then each can go to any.
class Cards {
 public:
  Cards(const Communicator& comm, SharedInput input, Offset start);

  GlobalIndex count() const { return count_; }

  /// "file:line"
  std::string place(GlobalIndex card) const;

  void read(const CardArray& array, GlobalIndex first, std::span<GlobalIndex> into) const;
  void read(const CardArray& array, GlobalIndex first, std::span<double> into) const;

 private:
  struct Signpost {
    Offset offset;
    GlobalIndex card;
  };

  /// Stands before the card.
  LineReader go_to(GlobalIndex card) const;

  template <class Number, class Parse>
  void read_fields(const CardArray& array, GlobalIndex first, std::span<Number> into,
                   const Parse& parse) const;

  SharedInput input_;
  std::vector<Signpost> signposts_;
  GlobalIndex count_ = 0;
};

}  // namespace sparsec
