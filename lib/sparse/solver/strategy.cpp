#include "sparse/solver/strategy.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "sparse/direct/sparse_lu.hpp"

namespace sparsec {
namespace {

using enum SolverStatus;

/// Up to here an LU factorisation takes seconds at most, whatever the pattern is like.
constexpr GlobalIndex small_rows = 20000;
constexpr GlobalIndex small_nonzeros = 2000000;

/// Up to here it mostly takes less than the iterations beyond the allowance would.
constexpr GlobalIndex modest_rows = 100000;
constexpr double modest_allowance = 2000;

}  // namespace

std::string describe(const SolverChoice& choice) {
  if (choice.method == "direct") return "the direct solve";
  return fmt::format("{} with {}", choice.method,
                     choice.preconditioner == "none" ? "no preconditioner" : choice.preconditioner);
}

std::string_view describe(SolverStatus status) {
  switch (status) {
    case running:
      return "is running";
    case converged:
      return "converged";
    case out_of_reach:
      return "reached the level of rounding errors";
    case indefinite:
      return "found the matrix indefinite or singular";
    case not_finite:
      return "overflowed";
    case breakdown:
      return "broke down";
    case stagnated:
      return "stagnated";
    case diverged:
      return "diverged";
    case too_slow:
      return "stalled";
    case singular:
      return "found the matrix singular";
    case too_large:
      return "does not fit in memory";
  }
  return "failed";
}

Strategy::Strategy(const MatrixFacts& facts, SolverChoice wish, bool substitutes_slowly)
    : facts_(facts), wish_(std::move(wish)), ladder_(iterative_choices(substitutes_slowly)) {
  const SolverChoice direct{"direct", "none"};
  if (wish_.method == "direct") {
    ladder_ = {direct};
  } else if (is_free() && direct_admits(facts.rows, facts.nonzeros)) {
    const auto early = ladder_.begin() + (facts.zero_diagonal ? 0 : 1);
    ladder_.insert(is_small() ? early : ladder_.end(), direct);
  }
  current_ = ladder_.front();
  is_last_ = ladder_.size() == 1;
}

bool Strategy::is_small() const {
  return facts_.rows <= small_rows && facts_.nonzeros <= small_nonzeros;
}

std::vector<SolverChoice> Strategy::iterative_choices(bool substitutes_slowly) const {
  const std::string diagonal = facts_.zero_diagonal ? "none" : "jacobi";
  std::vector<SolverChoice> all;
  if (facts_.may_be_definite() || wish_.method == "cg")
    all.insert(all.end(), {{"cg", diagonal}, {"cg", "ilu0"}});
  if (facts_.symmetric() || wish_.method == "minres")
    all.insert(all.end(), {{"minres", diagonal}, {"minres", "ilu0"}});
  if (substitutes_slowly && !is_small() && !facts_.zero_diagonal)
    all.push_back({"bicgstab", diagonal});
  all.insert(
      all.end(),
      {{"bicgstab", "ilu0"}, {"gmres", "ilu0"}, {"bicgstab", diagonal}, {"gmres", diagonal}});

  std::vector<SolverChoice> kept;
  for (SolverChoice& choice : all) {
    if (wish_.preconditioner != "auto") choice.preconditioner = wish_.preconditioner;
    const bool is_allowed = wish_.method == "auto" || wish_.method == choice.method;
    if (is_allowed && std::ranges::count(kept, choice) == 0) kept.push_back(choice);
  }
  return kept;
}

std::string Strategy::story() const {
  if (wish_.method == "direct" || wish_ == current_) return "";
  std::string text = facts_.symmetric() ? "the matrix is symmetric" : "the matrix is not symmetric";
  if (facts_.zero_diagonal) {
    text += fmt::format(", with a zero on the diagonal in row {}", *facts_.zero_diagonal + 1);
  } else if (facts_.symmetric()) {
    text +=
        facts_.mixed_diagonal ? ", with a diagonal of both signs" : ", with a diagonal of one sign";
  } else {
    text += ", and has no zero on the diagonal";
  }
  const SolverChoice& first = trials_.empty() ? current_ : trials_.front().choice;
  text += fmt::format(", so it takes {}", describe(first));
  for (std::size_t k = 0; k < trials_.size(); ++k) {
    const SolverChoice& next = k + 1 < trials_.size() ? trials_[k + 1].choice : current_;
    if (next != trials_[k].choice)
      text += fmt::format("; that {}, so {}", describe(trials_[k].status), describe(next));
  }
  return text;
}

double Strategy::allowance(std::int64_t iterations_left) const {
  const auto left = static_cast<double>(iterations_left);
  return facts_.rows <= modest_rows ? std::min(left, modest_allowance) : left;
}

bool Strategy::is_ruled_out(const SolverChoice& choice) const {
  const bool is_direct = choice.method == "direct";
  const auto rules_out = [&](const Trial& trial) {
    if (trial.choice == choice) return true;
    if (trial.status == out_of_reach) return !is_direct || !is_small();
    return trial.status == indefinite && choice.method == "cg";
  };
  // On a definite matrix, no other Krylov method would be faster than CG.
  const auto is_slow_cg = [](const Trial& trial) {
    return trial.choice.method != "cg" || trial.status == too_slow;
  };
  const bool seems_definite =
      ladder_.front().method == "cg" && std::ranges::all_of(trials_, is_slow_cg);
  return std::ranges::any_of(trials_, rules_out) ||
         (seems_definite && choice.method != "cg" && !is_direct);
}

bool Strategy::move_on(SolverStatus status, double iterations_needed,
                       const std::function<bool()>& lu_is_affordable) {
  trials_.push_back({current_, status, std::min(iterations_needed, 1e30)});
  for (const SolverChoice& choice : ladder_) {
    if (is_ruled_out(choice) || (choice.method == "direct" && !is_small() && !lu_is_affordable()))
      continue;
    current_ = choice;
    return true;
  }
  // With nothing surer left, the best of those that were only slow gets the rest of the iterations.
  is_last_ = true;
  const Trial* best = nullptr;
  for (const Trial& trial : trials_) {
    if (trial.status == out_of_reach || trial.status == singular) return false;
    if (trial.status == too_slow &&
        (best == nullptr || trial.iterations_needed <= best->iterations_needed))
      best = &trial;
  }
  if (best != nullptr) current_ = best->choice;
  return best != nullptr;
}

void Strategy::fields(Archive& archive, const std::string& goal) {
  const std::string wish = fmt::format("{} {} {}", wish_.method, wish_.preconditioner, goal);
  std::string saved_wish = wish;
  archive.value("wish", saved_wish);
  std::string text = fmt::format("{} {} {:d}", current_.method, current_.preconditioner, is_last_);
  for (const auto& [choice, status, needed] : trials_) {
    text += fmt::format(" {} {} {} {}", choice.method, choice.preconditioner,
                        static_cast<int>(status), needed);
  }
  archive.value("strategy", text);
  if (!archive.restoring()) return;

  std::istringstream words(text);
  SolverChoice in_use;
  words >> in_use.method >> in_use.preconditioner;
  if (saved_wish == wish || std::ranges::count(ladder_, in_use) > 0) current_ = in_use;
  if (saved_wish != wish) return;
  words >> is_last_;
  Trial trial{};
  for (int status = 0; words >> trial.choice.method >> trial.choice.preconditioner >> status >>
                       trial.iterations_needed;) {
    trial.status = static_cast<SolverStatus>(status);
    trials_.push_back(trial);
  }
}

}  // namespace sparsec
