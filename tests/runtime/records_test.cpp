#include "runtime/records.hpp"

#include <numeric>

#include "kernels/primitives/elements.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

using kernels::Word;

template <std::size_t Width>
using Words = std::array<Word, Width>;

/// Sets the buffer on the device, if there is one, so that a conversion runs there.
template <class T>
void put(Queue& queue, const std::vector<Word>& words, Buffer<T>& buffer) {
  Buffer<T> staged(buffer.size());
  std::ranges::copy(std::as_bytes(std::span(words)),
                    std::as_writable_bytes(queue.on_host(write(staged))).begin());
  queue.submit(kernels::Copy<T>{}, read(staged), write(buffer));
}

template <class T>
std::vector<Word> words_of(Queue& queue, const Buffer<T>& buffer) {
  std::vector<Word> words(buffer.size() * sizeof(T) / sizeof(Word));
  std::ranges::copy(std::as_bytes(queue.fetch(buffer)),
                    std::as_writable_bytes(std::span(words)).begin());
  return words;
}

/// A field of records whose words count up from `first`.
std::vector<Word> field_of(std::size_t count, std::size_t stride, std::size_t first,
                           std::size_t width) {
  std::vector<Word> words(count * width);
  for (std::size_t k = 0; k < words.size(); ++k) words[k] = first + k / width * stride + k % width;
  return words;
}

template <std::size_t... Widths>
void expect_both_ways(Queue& queue, std::size_t count) {
  constexpr std::size_t stride = (Widths + ...);
  // As a slice, the rows start at an address that is aligned to a word only.
  Buffer<Word> room(1 + count * stride);
  const auto parts = queue.split(write(room), {1});
  Buffer<Words<stride>> rows(parts[1].storage().shared_from_this());
  const auto check = [&](Buffer<Words<Widths>>... columns) {
    const Records layouts(rows, columns...);
    put(queue, field_of(count, stride, 0, stride), rows);
    std::size_t first = 0;
    const auto next_field = [&](std::size_t width) {
      return field_of(count, stride, std::exchange(first, first + width), width);
    };
    const std::array match{words_of(queue, columns) == next_field(Widths)...};
    EXPECT_THAT(match, ::testing::Each(true)) << count << " records of " << stride;

    first = 7;
    (put(queue, next_field(Widths), columns), ...);
    EXPECT_TRUE(words_of(queue, rows) == field_of(count, stride, 7, stride)) << count;
  };
  check(Buffer<Words<Widths>>(count)...);
}

SPARSEC_ON_EACH_BACKEND(QueueOfRecords);

TEST_P(QueueOfRecords, ConvertsBothWaysAtAwkwardSizes) {
  for (const std::size_t count : {0, 1, 31, 161, 5003}) {
    expect_both_ways<1>(queue(), count);
    expect_both_ways<2, 1, 8, 6, 8>(queue(), count);
    expect_both_ways<127, 9, 120>(queue(), count);
  }
}

TEST_P(QueueOfRecords, ManyVectorsAreTheColumnsOfTheirRows) {
  constexpr std::size_t count = 333;
  constexpr std::size_t width = 37;
  Vectors<float> vectors(count, width);
  Buffer<float> rows(count * width);
  const Records layouts(rows, vectors);
  const auto given = field_of(count, width, 0, width);
  put(queue(), given, rows);
  const auto columns = words_of(queue(), vectors.buffer());
  for (std::size_t k = 0; k < width; ++k) {
    EXPECT_THAT(std::span(columns).subspan(k * vectors.shape().pitch, count),
                ::testing::ElementsAreArray(field_of(count, width, k, 1)));
  }
  put(queue(), columns, vectors.buffer());
  EXPECT_EQ(words_of(queue(), rows), given);
}

TEST_P(QueueOfRecords, AConversionRunsWhereTheDataIsAndIsKeptUntilAWrite) {
  Buffer<Words<2>> rows(3);
  Buffer<Word> even(3);
  Buffer<Word> odd(3);
  const Records layouts(rows, even, odd);
  const Traffic& traffic = queue().profile().traffic;
  put(queue(), {0, 1, 2, 3, 4, 5}, rows);
  EXPECT_THAT(words_of(queue(), odd), ::testing::ElementsAre(1, 3, 5));
  EXPECT_EQ(traffic.bytes_to_host, queue().has_device() ? 3 * sizeof(Word) : 0);
  queue().fetch(even);
  queue().fetch(rows);
  EXPECT_EQ(traffic.conversions, 1);

  queue().submit(kernels::Clear<Word>{}, write(even));
  EXPECT_THAT(words_of(queue(), rows), ::testing::ElementsAre(0, 1, 0, 3, 0, 5));
  EXPECT_EQ(traffic.conversions, 2);
}

TEST_P(QueueOfRecords, MisuseIsCaught) {
  Buffer<Words<2>> rows(2);
  Buffer<Word> first(2);
  Buffer<Word> second(2);
  Buffer<Word> longer(3);
  EXPECT_THROW(Records(rows, first, longer), std::logic_error);
  EXPECT_THROW(Records(rows, first, first), std::logic_error);
  {
    const Records layouts(rows, first, second);
    EXPECT_THROW(queue().fetch(rows), std::logic_error);
    EXPECT_THROW(first.resize(1), std::logic_error);
    put(queue(), {0, 1, 2, 3}, rows);
    {
      const auto parts = queue().split(read_write(first), {1});
      EXPECT_THROW(queue().fetch(rows), std::logic_error);
    }
    put(queue(), {0, 1, 2, 3}, rows);
  }
  EXPECT_THROW(queue().fetch(first), std::logic_error);  // it was stale
}

}  // namespace
}  // namespace sparsec::test
