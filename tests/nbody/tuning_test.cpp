#include "nbody/gravity/tuning.hpp"

#include "nbody/gravity/check_schedule.hpp"
#include "tests/support/world.hpp"

namespace sparsec {
namespace {

/// Runs one check in which the settings have the error error_of(settings). Returns its passes.
template <class ErrorOf>
int run_check(Tuning& tuning, const ErrorOf& error_of) {
  for (int pass = 1;; ++pass) {
    const double p99 = error_of(tuning.settings());
    const Tuning::Verdict verdict = tuning.judge({p99 / 5, p99, 3 * p99}, pass);
    if (verdict == Tuning::Verdict::keep || verdict == Tuning::Verdict::give_up) return pass;
  }
}

double easy(const TreeSettings& settings) { return settings.tolerance / 2; }
double hard(const TreeSettings& settings) { return 5 * settings.tolerance; }

TEST(Tuning, SettlesNearItsAimFromEitherSide) {
  for (const auto error_of : {easy, hard}) {
    Tuning tuning({1e-3});
    EXPECT_LE(run_check(tuning, error_of), 4);
    EXPECT_NEAR(error_of(tuning.settings()), 0.7e-3, 0.05e-3);
  }
}

TEST(Tuning, ALaterCheckRedoesOnlyWhatFailed) {
  Tuning tuning({1e-3});
  run_check(tuning, hard);
  EXPECT_EQ(run_check(tuning, easy), 1);
  EXPECT_GT(run_check(tuning, [](const TreeSettings& s) { return 4 * hard(s); }), 1);
  EXPECT_LT(4 * hard(tuning.settings()), 1e-3);
}

TEST(Tuning, RoundingLeadsToDoublePrecisionUnlessSingleWasAskedFor) {
  const auto rounding = [](const TreeSettings& settings) {
    return settings.expansion.precision == Precision::float32 ? 1e-2 : easy(settings);
  };
  Tuning free({1e-3});
  run_check(free, rounding);
  EXPECT_EQ(free.settings().expansion.precision, Precision::float64);
  EXPECT_LT(rounding(free.settings()), 1e-3);

  Tuning bound({1e-3, Precision::float32});
  EXPECT_LT(run_check(bound, rounding), 8);
  EXPECT_EQ(bound.settings().expansion.precision, Precision::float32);
}

TEST(Tuning, ChecksTakeThreePercentOfALongRun) {
  constexpr int evaluations = 20000;
  CheckSchedule schedule;
  for (int k = 0; k < evaluations; ++k) {
    if (k == 0 || schedule.is_due_after({3000, 1})) schedule.note_check({3000, 1}, 4096, false);
  }
  const double double_precision_pairs = 4096 * static_cast<double>(schedule.checks());
  EXPECT_NEAR(2 * double_precision_pairs / (3000.0 * evaluations), 0.03, 0.002);
}

TEST(Tuning, AChangedSystemIsCheckedAtOnce) {
  CheckSchedule schedule;
  schedule.note_check({3000, 1}, 4096, false);
  EXPECT_FALSE(schedule.is_due_after({3100, 1.1}));
  EXPECT_TRUE(schedule.is_due_after({2400, 1}));
  EXPECT_TRUE(schedule.is_due_after({3000, 0.5}));
}

}  // namespace
}  // namespace sparsec
