// The views of kernels/vector/views.hpp.
#include "scalar.cl"

typedef struct {
  global T* values;
  ulong length;
  ulong count;
  ulong pitch;
} Vectors;

INLINE global T* nth(Vectors vectors, size_t k) { return vectors.values + k * vectors.pitch; }

/// The vector that this group works on.
INLINE global T* own(Vectors vectors) { return nth(vectors, own_number()); }

typedef int Halt;
enum { running, reached_goal, end_of_cycle, indefinite, breakdown, not_finite };

typedef struct {
  global const Halt* flags;
  ulong count;
} Halts;

INLINE bool has_halted(Halts halts, size_t k) { return halts.count && halts.flags[k] != running; }
INLINE bool is_running(Halts halts) { return !has_halted(halts, own_number()); }
INLINE bool all_have_halted(Halts halts) { return has_halted(halts, halts.count - 1); }
