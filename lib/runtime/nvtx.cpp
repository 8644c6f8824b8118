#include "runtime/nvtx.hpp"

#if SPARSEC_HAS_CUDA && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

void sparsec::NvtxRange::push(const char* name) { nvtxRangePushA(name); }
void sparsec::NvtxRange::pop() { nvtxRangePop(); }

#else

void sparsec::NvtxRange::push(const char* /*name*/) {}
void sparsec::NvtxRange::pop() {}

#endif
