// What the sparse products share.
#include "views.cl"

// `stream_` loads are for the matrix, which is read once and should leave the cache to x. `cached_`
// loads are for what no item writes, and need not wait for earlier stores. OpenCL C can say
// neither.
#if TAKES_PTX

#define DEFINE_LOAD(name, Type, instruction, holder)              \
  INLINE Type name(global const Type* address) {                  \
    Type value;                                                   \
    asm(instruction " %0, [%1];" : holder(value) : "l"(address)); \
    return value;                                                 \
  }

#define DEFINE_COMPLEX_LOAD(name, instruction)                               \
  INLINE T name(global const T* address) {                                   \
    double re, im;                                                           \
    asm(instruction " {%0, %1}, [%2];" : "=d"(re), "=d"(im) : "l"(address)); \
    return (T)(re, im);                                                      \
  }

#else

#define DEFINE_LOAD(name, Type, instruction, holder) \
  INLINE Type name(global const Type* address) { return *address; }
#define DEFINE_COMPLEX_LOAD(name, instruction) DEFINE_LOAD(name, T, instruction, "")

#endif

DEFINE_LOAD(stream_half, ushort, "ld.global.cs.u16", "=h")
DEFINE_LOAD(stream_index, uint, "ld.global.cs.u32", "=r")
DEFINE_LOAD(cached_index, uint, "ld.global.nc.u32", "=r")
#if defined(SINGLE)
DEFINE_LOAD(stream_value, T, "ld.global.cs.f32", "=f")
DEFINE_LOAD(cached_value, T, "ld.global.nc.f32", "=f")
#elif defined(DOUBLE)
DEFINE_LOAD(stream_value, T, "ld.global.cs.f64", "=d")
DEFINE_LOAD(cached_value, T, "ld.global.nc.f64", "=d")
#else
DEFINE_COMPLEX_LOAD(stream_value, "ld.global.cs.v2.f64")
DEFINE_COMPLEX_LOAD(cached_value, "ld.global.nc.v2.f64")
#endif
