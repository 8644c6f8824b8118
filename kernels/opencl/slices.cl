// The DIA and SELL products, for the formats of kernels/sparse/slices.hpp: an item per row.
#include "product.cl"

#define SLICE_ROWS 32

// One item's loads in flight trade against the number of items that the registers allow.
#if SEVERAL
#define TILE 8   // vectors at a time
#define BATCH 4  // steps at a time
#else
#define TILE 1
#define BATCH 7
#endif

#ifdef SELL_WINDOW

typedef struct {
  global const ushort* rows;
  global const uint* starts;
  global const uint* high_starts;
  global const uint* bases;
  global const ushort* low;
  global const ushort* high;
  global const T* values;
} Matrix;

typedef struct {
  uint index;
  uint steps;
  bool is_wide;
  global const T* values;
  global const uint* bases;
  global const ushort* low;
  global const ushort* high;
} Row;

INLINE Row row_at(Matrix a, uint place, uint rows) {
  const uint slice = place / SLICE_ROWS;
  const uint lane = place % SLICE_ROWS;
  const uint start = cached_index(a.starts + slice);
  const uint high_start = cached_index(a.high_starts + slice);
  return (Row){place / SELL_WINDOW * SELL_WINDOW + stream_half(a.rows + place),
               cached_index(a.starts + slice + 1) - start,
               cached_index(a.high_starts + slice + 1) != high_start,
               a.values + (size_t)start * SLICE_ROWS + lane,
               a.bases + start,
               a.low + (size_t)start * SLICE_ROWS + lane,
               a.high + (size_t)high_start * SLICE_ROWS + lane};
}

INLINE uint column_at(Row row, bool is_wide, size_t s) {
  const uint narrow = cached_index(row.bases + s) + stream_half(row.low + s * SLICE_ROWS);
  return is_wide ? narrow + ((uint)stream_half(row.high + s * SLICE_ROWS) << 16) : narrow;
}

#else

typedef struct {
  global const uint* diagonals;
  ulong count;
  global const T* values;
} Matrix;

typedef struct {
  uint index;
  uint steps;
  bool is_wide;
  global const T* values;
  global const uint* diagonals;
  uint last;
} Row;

INLINE Row row_at(Matrix a, uint place, uint rows) {
  const uint lane = place % SLICE_ROWS;
  return (Row){place,       a.count, false, a.values + (place - lane) * a.count + lane,
               a.diagonals, rows - 1};
}

/// Beyond either edge of the matrix, the zero that is stored meets the last element of x.
INLINE uint column_at(Row row, bool is_wide, size_t s) {
  return min(row.index - row.last + cached_index(row.diagonals + s), row.last);
}

#endif

/// Adds a row times the vectors from number `first` on to the sums. The loads of a batch are all
/// issued before any is used; a branch among them would hold them up, so `is_wide` is a constant.
INLINE void multiply_row(Row row, bool is_wide, Vectors x, uint first, T* sums) {
  for (uint start = 0; start < row.steps; start += BATCH) {
    uint columns[BATCH];
    T values[BATCH];
#pragma unroll
    for (uint s = 0; s < BATCH; ++s) {
      const bool is_there = start + s < row.steps;
      const size_t at = is_there ? start + s : start;
      const T value = stream_value(row.values + at * SLICE_ROWS);
      values[s] = is_there ? value : (T)0;
      columns[s] = column_at(row, is_wide, at);
    }
#pragma unroll
    for (uint k = 0; k < TILE; ++k) {
      if (k > 0 && first + k >= x.count) continue;
#pragma unroll
      for (uint s = 0; s < BATCH; ++s) {
        sums[k] += times(values[s], cached_value(nth(x, first + k) + columns[s]));
      }
    }
  }
}

static void multiply_slices(Matrix a, Halts halts, Vectors x, Vectors y, Sums form_sums) {
  const uint count = SEVERAL ? x.count : 1;
  double form = 0;
  if (!all_have_halted(halts)) {
    FOR_SHARE (place, y.length) {
      const Row row = row_at(a, place, y.length);
      for (uint first = 0; first < count; first += TILE) {
        T sums[TILE] = {0};
        if (row.is_wide) {
          multiply_row(row, true, x, first, sums);
        } else {
          multiply_row(row, false, x, first, sums);
        }
#pragma unroll
        for (uint k = 0; k < TILE; ++k) {
          if (first + k < count) nth(y, first + k)[row.index] = sums[k];
        }
        if (!SEVERAL) form += real_product(cached_value(x.values + row.index), sums[0]);
      }
    }
  }
  if (!SEVERAL) contribute_number(form_sums, form);
}
