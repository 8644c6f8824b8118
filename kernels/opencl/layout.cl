// Between the two layouts of kernels/primitives/layout.hpp. A work group takes a tile of records
// through local memory, so that neighbouring items read neighbouring words and write them too.
#include "loops.cl"

/// Words that an item loads before it stores any.
#define BATCH 8

typedef struct {
  global uint* data;
  uint width;
} Column;

typedef struct {
  Column at[MOST_COLUMNS];
} Columns;

typedef struct {
  ulong records;
  global uint* rows;
  ulong stride;
  uint width;
  uint tile_shift;  ///< a tile has 2^tile_shift records
} Band;

/// What an item must know of the column that holds one of a record's words.
typedef struct {
  global uint* data;  ///< of this tile
  ushort first;       ///< the column's first word in a record
  ushort width;
  uint inverse_width;
} Holder;

/// quotient(n, inverse_of(d)) is n / d, for n below 2^12 and d below 2^8.
INLINE uint inverse_of(uint divisor) { return ((1U << 20) + divisor - 1) / divisor; }
INLINE uint quotient(uint number, uint inverse) { return number * inverse >> 20; }

/// One word in both memories, or in neither if its record is past the end.
typedef struct {
  bool exists;
  global uint* address;
  uint place;
} Word;

/// An odd pitch in local memory spreads the records over its banks.
INLINE uint place_of(Band band, uint record, uint word) { return record * (band.width | 1) + word; }

/// Word n of a tile, in the order of the rows or of the columns.
INLINE Word word_at(Band band, uint records, local const Holder* holders, bool in_rows, uint n) {
  if (in_rows) {
    const uint record = quotient(n, inverse_of(band.width));
    const uint word = n - record * band.width;
    return (Word){record < records, band.rows + record * band.stride + word,
                  place_of(band, record, word)};
  }
  const Holder holder = holders[min(n >> band.tile_shift, band.width - 1)];
  const uint at = n - (holder.first << band.tile_shift);
  const uint record = quotient(at, holder.inverse_width);
  return (Word){record < records, holder.data + at,
                place_of(band, record, holder.first + at - record * holder.width)};
}

INLINE void find_holders(Band band, Columns columns, size_t first_record, local Holder* holders) {
  for (uint word = get_local_id(0); word < band.width; word += GROUP) {
    Column column = columns.at[0];
    uint first = 0;
#pragma unroll
    for (uint c = 1; c < MOST_COLUMNS; ++c) {
      if (word >= first + column.width) {
        first += column.width;
        column = columns.at[c];
      }
    }
    holders[word] = (Holder){column.data + first_record * column.width, first, column.width,
                             inverse_of(column.width)};
  }
}

static void convert_tile(Band band, local uint* tile, local Holder* holders, Columns columns) {
  const size_t first_record = get_group_id(0) << band.tile_shift;
  const uint records = min(band.records - first_record, 1UL << band.tile_shift);
  const uint words = band.width << band.tile_shift;
  band.rows += first_record * band.stride;
  find_holders(band, columns, first_record, holders);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint start = get_local_id(0); start < words; start += BATCH * GROUP) {
    Word from[BATCH];
    uint values[BATCH];
#pragma unroll
    for (uint b = 0; b < BATCH; ++b) {
      const uint n = start + b * GROUP;
      from[b] = word_at(band, n < words ? records : 0, holders, !TO_ROWS, n);
      values[b] = from[b].exists ? *from[b].address : 0;
    }
#pragma unroll
    for (uint b = 0; b < BATCH; ++b) {
      if (from[b].exists) tile[from[b].place] = values[b];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 4
  for (uint n = get_local_id(0); n < words; n += GROUP) {
    const Word to = word_at(band, records, holders, TO_ROWS, n);
    if (to.exists) *to.address = tile[to.place];
  }
}
