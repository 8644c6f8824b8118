#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace sparsec::test {

/// Runs `work` once with each of the kernels' instruction sets that this CPU has.
template <class Work>
void with_each_instruction_set(const Work& work) {
  const auto supported = hwy::SupportedTargets();
  for (const auto target : {HWY_AVX3, HWY_AVX2, HWY_NEON, HWY_STATIC_TARGET}) {
    if ((supported & target) == 0) continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    work();
  }
  hwy::SetSupportedTargetsForTest(0);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

}  // namespace sparsec::test
