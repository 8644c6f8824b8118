// The CSR product, for the row groups of kernels/sparse/csr.hpp. A team of TEAM items reads a row
// group's entries in storage order, whatever rows they belong to. The products meet in local
// memory, where the items then divide themselves among the rows.
#include "product.cl"

#define TEAMS (GROUP / TEAM)
#define LANE_ENTRIES (TEAM_ENTRIES / TEAM)

typedef struct {
  uint row;
  uint entry;
} RowGroup;

typedef struct {
  uint row;
  uint first_group;
  uint end_group;
} LongRow;

typedef struct {
  global const uint* row_starts;
  global const uint* columns;
  global const T* values;
  global const RowGroup* groups;
  ulong group_count;
} Matrix;

/// One item's part in summing the rows of a row group.
typedef struct {
  bool has_row;
  uint row;
  uint place;  ///< among the row's lanes
  uint lanes;
  uint first;  ///< the row's products, counted from the row group's first
  uint end;
} Duty;

/// Each row gets the same power of two of lanes.
INLINE Duty duty_of(Matrix a, RowGroup group, RowGroup next, uint rows, uint lane) {
  const uint shift = clz(max(rows, 1U) - 1) - clz(TEAM - 1U);
  const uint lanes = 1U << shift;
  Duty duty = {lane >> shift < rows, group.row + (lane >> shift), lane & (lanes - 1), lanes, 0, 0};
  if (duty.has_row) {
    duty.first = max(cached_index(a.row_starts + duty.row), group.entry) - group.entry;
    duty.end = min(cached_index(a.row_starts + duty.row + 1), next.entry) - group.entry;
  }
  return duty;
}

static void multiply_groups(Matrix a, Halts halts, Vectors x, Vectors y, Vectors carries,
                            local T* all_products, local T* lane_sums, Sums form_sums) {
  const uint item = get_local_id(0);
  const uint lane = item % TEAM;
  local T* const products = all_products + item / TEAM * TEAM_ENTRIES;
  const size_t count = all_have_halted(halts) ? 0 : a.group_count;

  double form = 0;
  for (size_t base = get_group_id(0) * TEAMS; base < count; base += get_num_groups(0) * TEAMS) {
    // A team that is left over gets an empty row group, since it must reach the barriers too.
    const size_t g = base + item / TEAM;
    const RowGroup group = a.groups[min(g, count)];
    const RowGroup next = a.groups[min(g + 1, count)];
    const uint entries = next.entry - group.entry;
    const bool is_carry = g < count && next.row == group.row;

    uint columns[LANE_ENTRIES];
    T values[LANE_ENTRIES];
#pragma unroll
    for (uint e = 0; e < LANE_ENTRIES; ++e) {
      const uint at = e * TEAM + lane;
      columns[e] = at < entries ? stream_index(a.columns + group.entry + at) : 0;
      values[e] = at < entries ? stream_value(a.values + group.entry + at) : (T)0;
    }
    const Duty duty = duty_of(a, group, next, is_carry ? 1 : next.row - group.row, lane);

    for (uint k = 0; k < x.count; ++k) {
#pragma unroll
      for (uint e = 0; e < LANE_ENTRIES; ++e) {
        products[e * TEAM + lane] = times(values[e], cached_value(nth(x, k) + columns[e]));
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      T sum = 0;
      for (uint at = duty.first + duty.place; at < duty.end; at += duty.lanes) sum += products[at];
      lane_sums[item] = sum;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (duty.has_row && duty.place == 0) {
        for (uint other = 1; other < duty.lanes; ++other) sum += lane_sums[item + other];
        *(is_carry ? nth(carries, k) + g : nth(y, k) + duty.row) = sum;
        if (form_sums.partials) form += real_product(cached_value(x.values + duty.row), sum);
      }
    }
  }
  contribute_number(form_sums, form);
}

/// A work group of one team for each long row and vector.
static void add_carries(global const LongRow* long_rows, Halts halts, Vectors carries, Vectors y,
                        local T* lane_sums) {
  const LongRow long_row = long_rows[get_group_id(0)];
  const uint lane = get_local_id(0);
  T sum = 0;
  for (uint g = long_row.first_group + lane; g < long_row.end_group; g += GROUP) {
    sum += own(carries)[g];
  }
  lane_sums[lane] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0 && !all_have_halted(halts)) {
    for (uint other = 1; other < GROUP; ++other) sum += lane_sums[other];
    own(y)[long_row.row] += sum;
  }
}
