#include "core/text.hpp"

#include <cmath>

#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

TEST(Text, NumbersAreParsedWholeAndExactly) {
  EXPECT_EQ(parse_real("2147483648"), 2147483648.0);
  EXPECT_EQ(parse_real(".45"), 0.45);
  EXPECT_EQ(parse_real("+1"), 1);
  EXPECT_EQ(parse_real("\u22123.5"), -3.5);
  EXPECT_EQ(parse_real("1.5D+03"), 1500);
  EXPECT_EQ(parse_real("1e-999"), 0);
  EXPECT_EQ(parse_real("-1e999"), -HUGE_VAL);
  for (const char* token : {"", "+", "+-1", "1.5x", "1,5", "1 2", "0x10", "1e"}) {
    EXPECT_EQ(parse_real(token), std::nullopt) << token;
  }
  EXPECT_EQ(parse_integer("9007199254740993"), 9007199254740993);
  EXPECT_EQ(parse_integer("1.2e+01"), 12);
  for (const char* token : {"1.5", "nan", "1e30"}) EXPECT_EQ(parse_integer(token), std::nullopt);
}

TEST(Text, DurationsAreReadAsPeopleAndSlurmWriteThem) {
  EXPECT_EQ(parse_duration("90s"), 90);
  EXPECT_EQ(parse_duration("1h30min"), 5400);
  EXPECT_EQ(parse_duration("1.5 h 10 s"), 5410);
  EXPECT_EQ(parse_duration("01:30:05"), 5405);
  EXPECT_EQ(parse_duration("1-12:00:00"), 129600);
  for (const char* text : {"", "10", "soon", "1h30", "10:00", "3 parsecs"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

TEST(Text, ControlCharactersNeverReachTheTerminal) {
  EXPECT_EQ(printable("a\x1b[2Jé"), "a\\x1b[2Jé");
}

TEST(Text, LongTextIsCutBetweenCharacters) {
  const std::string start(59, 'a');
  EXPECT_EQ(in_quotes(start + "b"), '"' + start + "b\"");
  EXPECT_EQ(in_quotes(start + "bc"), '"' + start + "b...\"");
  EXPECT_EQ(in_quotes(start + "é"), '"' + start + "...\"");
}

TEST(Text, SizesNeverRoundUpToAnExponent) {
  EXPECT_EQ(format_bytes(999.4 * 1024), "999 KiB");
  EXPECT_EQ(format_bytes(999.6 * 1024), "0.976 MiB");
}

TEST(Text, CountsReadAsEnglish) {
  EXPECT_EQ(counted(1, "entry"), "1 entry");
  EXPECT_EQ(counted(1234567, "entry"), "1,234,567 entries");
  EXPECT_EQ(counted(100, "rank"), "100 ranks");
}

}  // namespace
}  // namespace sparsec::test
