// Loops and sums over a grid of work groups, each of GROUP items. Nothing here or in the other
// files assumes that items run in step. The host's side is loops.hpp.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define INLINE static inline __attribute__((always_inline))

/// This item's share of the indices below `count`.
#define FOR_SHARE(i, count) for (size_t i = get_global_id(0); i < (count); i += get_global_size(0))

/// The number of the vector that this group works on.
INLINE size_t own_number(void) { return get_group_id(1); }

typedef struct {
  global double* partials;  ///< [vector][member][group], or null if no sums are wanted
  local double* room;       ///< for two numbers per item
} Sums;

/// Valid in item 0. Two rounds of 16 need fewer barriers than a binary tree.
INLINE double group_sum(local double* room, double value) {
  const uint item = get_local_id(0);
  room[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < 16) {
    for (uint other = item + 16; other < GROUP; other += 16) value += room[other];
    room[GROUP + item] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    for (uint other = 1; other < 16; ++other) value += room[GROUP + other];
  }
  return value;
}

/// Every item calls this once, with its part of each member of the sum.
INLINE void contribute(Sums sums, const double* members, uint count) {
  for (uint m = 0; m < count; ++m) {
    const double sum = group_sum(sums.room, members[m]);
    const size_t at = (own_number() * count + m) * get_num_groups(0) + get_group_id(0);
    if (get_local_id(0) == 0) sums.partials[at] = sum;
  }
}

/// For a sum of one number, which may not be wanted.
INLINE void contribute_number(Sums sums, double number) {
  if (sums.partials) contribute(sums, &number, 1);
}

/// A group for each total.
static void add_partials(global const double* partials, ulong groups, uint adds, Sums totals) {
  const size_t own = get_group_id(0);
  double sum = 0;
  for (size_t g = get_local_id(0); g < groups; g += GROUP) sum += partials[own * groups + g];
  sum = group_sum(totals.room, sum);
  if (get_local_id(0) == 0) totals.partials[own] = adds ? totals.partials[own] + sum : sum;
}
