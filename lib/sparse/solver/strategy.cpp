#include "sparse/solver/strategy.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "sparse/direct/sparse_lu.hpp"

namespace sparsec {
namespace {

using enum SolverStatus;

/// One core does about 1e10 of these in a second. A quick factorisation is the first resort after
/// the cheapest method, and a long one the last.
constexpr double quick_lu_flops = 2e10;
constexpr double most_lu_flops = 1e12;

/// Up to here, predicting the flops costs little, and a direct solve mostly takes less than the
/// iterations beyond the allowance would.
constexpr GlobalIndex modest_rows = 100000;
constexpr GlobalIndex modest_nonzeros = 5000000;
constexpr double modest_allowance = 2000;

/// Below this, a solve is short on any hardware, so the surer preconditioner goes first.
constexpr GlobalIndex few_rows = 20000;

/// With Jacobi, CG needs about 2.5 / leakage iterations, and multigrid costs as much as 200 of
/// them.
constexpr double most_leakage_for_multigrid = 0.0125;

/// That of upwind convection at a cell Peclet number of a little over 1.
constexpr double most_asymmetry_for_multigrid = 0.7;

/// Of CG with Jacobi, while multigrid is still to be tried.
constexpr double allowance_before_multigrid = 1000;

bool looks_elliptic(const MatrixFacts& facts) {
  return facts.rows > few_rows && !facts.zero_diagonal && !facts.mixed_interior &&
         facts.asymmetry < most_asymmetry_for_multigrid;
}

}  // namespace

bool Strategy::begins_with_multigrid(const MatrixFacts& facts, const SolverChoice& wish) {
  if (wish.preconditioner != "auto") return wish.preconditioner == "amg";
  return wish.method != "direct" && looks_elliptic(facts) &&
         facts.leakage < most_leakage_for_multigrid;
}

Strategy::Strategy(const MatrixFacts& facts, SolverChoice wish, Costs costs)
    : facts_(facts), wish_(std::move(wish)), costs_(std::move(costs)) {
  for (const SolverChoice& choice : iterative_choices()) ladder_.push_back({choice});
  const SolverChoice direct{"direct", "none"};
  if (wish_.method == "direct") ladder_ = {{direct}};
  if (is_free() && facts.rows <= modest_rows && facts.nonzeros <= modest_nonzeros) {
    ladder_.insert(ladder_.begin() + (facts.zero_diagonal ? 0 : 1), {direct, quick_lu_flops});
  }
  if (is_free() && direct_admits(facts.rows, facts.nonzeros))
    ladder_.push_back({direct, most_lu_flops});
  current_ = std::ranges::find_if(ladder_, [&](const Rung& rung) { return is_open(rung); })->choice;
  is_last_ = ladder_.size() == 1;
}

std::vector<SolverChoice> Strategy::iterative_choices() const {
  const std::string diagonal = diagonal_preconditioner();
  std::vector<SolverChoice> choices;
  const auto offer = [&](const std::string& method, const std::string& preconditioner) {
    const SolverChoice choice{
        method, wish_.preconditioner == "auto" ? preconditioner : wish_.preconditioner};
    const bool is_allowed = wish_.method == "auto" || wish_.method == method;
    if (is_allowed && std::ranges::count(choices, choice) == 0) choices.push_back(choice);
  };
  if (begins_with_multigrid(facts_, wish_)) {
    const char* const fitting = facts_.may_be_definite() ? "cg" : "bicgstab";
    offer(wish_.method == "auto" ? fitting : wish_.method, "amg");
  }
  if (facts_.may_be_definite() || wish_.method == "cg") {
    offer("cg", diagonal);
    if (looks_elliptic(facts_)) offer("cg", "amg");
    offer("cg", "ilu0");
  }
  // A cycle is definite only if the matrix is.
  if ((facts_.symmetric() && wish_.preconditioner != "amg") || wish_.method == "minres") {
    offer("minres", diagonal);
    offer("minres", "ilu0");
  }
  if (costs_.substitutes_slowly && facts_.rows > few_rows && !facts_.zero_diagonal)
    offer("bicgstab", diagonal);
  offer("bicgstab", "ilu0");
  offer("gmres", "ilu0");
  if (looks_elliptic(facts_) && !facts_.symmetric()) offer("gmres", "amg");
  offer("bicgstab", diagonal);
  offer("gmres", diagonal);
  return choices;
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
  if (wish_.preconditioner == "auto" && begins_with_multigrid(facts_, wish_))
    text += "; it is large, and its rows add up to nearly zero";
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
  const SolverChoice multigrid{current_.method, "amg"};
  if (current_ != multigrid && !was_tried(multigrid) &&
      std::ranges::count(ladder_, multigrid, &Rung::choice) > 0)
    return std::min(left, allowance_before_multigrid);
  return facts_.rows <= modest_rows ? std::min(left, modest_allowance) : left;
}

bool Strategy::has_seen(SolverStatus status) const {
  return std::ranges::count(trials_, status, &Trial::status) > 0;
}

bool Strategy::was_tried(const SolverChoice& choice) const {
  return std::ranges::count(trials_, choice, &Trial::choice) > 0;
}

bool Strategy::lu_has_failed() const {
  return was_tried({"direct", "none"}) && !has_seen(too_large);
}

bool Strategy::is_open(const Rung& rung) {
  if (was_tried(rung.choice)) return false;
  // Only a quick factorisation is worth its time for the last digit.
  if (has_seen(out_of_reach) && rung.most_lu_flops != quick_lu_flops) return false;
  if (rung.most_lu_flops > 0) {
    if (!lu_flops_) lu_flops_ = costs_.lu_flops();
    return *lu_flops_ <= rung.most_lu_flops;
  }
  if (rung.choice.method == "cg") return !has_seen(indefinite);
  // While CG is only slow the matrix seems definite, and no other Krylov method would be faster.
  const auto has_cg_failed = [](const Trial& trial) {
    return trial.choice.method == "cg" && trial.status != too_slow;
  };
  return ladder_.front().choice.method != "cg" || std::ranges::any_of(trials_, has_cg_failed);
}

std::optional<SolverChoice> Strategy::next_choice() {
  if (lu_has_failed()) {
    // The matrix is singular. A method that minimises the residual may still come near enough.
    SolverChoice least_squares{facts_.symmetric() ? "minres" : "gmres", diagonal_preconditioner()};
    if (has_seen(out_of_reach) || was_tried(least_squares)) return std::nullopt;
    return least_squares;
  }
  for (const Rung& rung : ladder_) {
    if (is_open(rung)) return rung.choice;
  }
  return std::nullopt;
}

std::optional<SolverChoice> Strategy::least_slow() const {
  const Trial* best = nullptr;
  for (const Trial& trial : trials_) {
    if (trial.status != too_slow) continue;
    if (best == nullptr || trial.iterations_needed <= best->iterations_needed) best = &trial;
  }
  return best != nullptr ? std::optional(best->choice) : std::nullopt;
}

bool Strategy::move_on(SolverStatus status, double iterations_needed) {
  trials_.push_back({current_, status, std::min(iterations_needed, 1e30)});
  std::optional<SolverChoice> next = next_choice();
  is_last_ = !next;
  // With nothing surer left, and still some hope, the rest of the iterations go to the least slow.
  if (is_last_ && !has_seen(out_of_reach) && !lu_has_failed()) next = least_slow();
  current_ = next.value_or(current_);
  return next.has_value();
}

void Strategy::fields(Archive& archive, const std::string& goal) {
  const std::string wish = fmt::format("{} {} {}", wish_.method, wish_.preconditioner, goal);
  std::string saved_wish = wish;
  archive.value("wish", saved_wish);
  std::string text = fmt::format("{} {} {:d} {:d}", current_.method, current_.preconditioner,
                                 is_last_, needs_double_cycle_);
  for (const auto& [choice, status, needed] : trials_) {
    text += fmt::format(" {} {} {} {}", choice.method, choice.preconditioner,
                        static_cast<int>(status), needed);
  }
  archive.value("strategy", text);
  if (!archive.restoring()) return;

  std::istringstream words(text);
  SolverChoice in_use;
  words >> in_use.method >> in_use.preconditioner;
  if (saved_wish == wish || std::ranges::count(ladder_, in_use, &Rung::choice) > 0)
    current_ = in_use;
  if (saved_wish != wish) return;
  words >> is_last_ >> needs_double_cycle_;
  Trial trial{};
  for (int status = 0; words >> trial.choice.method >> trial.choice.preconditioner >> status >>
                       trial.iterations_needed;) {
    trial.status = static_cast<SolverStatus>(status);
    trials_.push_back(trial);
  }
}

}  // namespace sparsec
