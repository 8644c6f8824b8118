#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "io/archive.hpp"
#include "sparse/matrix_facts.hpp"
#include "sparse/solver/options.hpp"

namespace sparsec {

/// What "auto" means: a ladder of choices from the cheapest to the surest. It holds only choices
/// that agree with what the user has fixed.
class Strategy {
 public:
  /// What the choices would cost here.
  struct Costs {
    /// Triangular solves would leave most of a rank's hardware idle.
    bool substitutes_slowly;
    /// Of an LU factorisation; infinite if it does not fit. It is asked for only if it matters.
    std::function<double()> lu_flops;
  };

  Strategy(const MatrixFacts& facts, SolverChoice wish, Costs costs);

  /// Whether multigrid is the first choice.
  static bool begins_with_multigrid(const MatrixFacts& facts, const SolverChoice& wish);

  const SolverChoice& current() const { return current_; }

  /// Whether the user has fixed nothing.
  bool is_free() const { return wish_ == SolverChoice{}; }

  /// What the first choice rests on, and what has been tried since. Empty if the user left nothing
  /// open.
  std::string story() const;

  /// How many more iterations the current choice may be seen to need before another is tried.
  double allowance(std::int64_t iterations_left) const;

  /// Notes how the current choice has done, and takes the next one. False if there is none.
  bool move_on(SolverStatus status, double iterations_needed);

  /// Once a multigrid cycle has failed in single precision, all later ones are in double.
  bool needs_double_cycle() const { return needs_double_cycle_; }
  void give_up_single_cycle() { needs_double_cycle_ = true; }

  /// Whether a factorisation was made, and did not solve the system.
  bool lu_has_failed() const;
  bool has_seen(SolverStatus status) const;

  /// Whether the current choice is to run to its end, with no other after it.
  bool is_spent() const { return is_last_; }

  /// What was saved under another wish or goal is ignored, save that the choice then in use stays
  /// if it is on the ladder.
  void fields(Archive& archive, const std::string& goal);

 private:
  struct Trial {
    SolverChoice choice;
    SolverStatus status;
    double iterations_needed;
  };

  struct Rung {
    SolverChoice choice;
    double most_lu_flops = 0;  ///< of a direct solve that the user did not ask for
  };

  std::vector<SolverChoice> iterative_choices() const;
  std::optional<SolverChoice> next_choice();
  std::optional<SolverChoice> least_slow() const;
  bool is_open(const Rung& rung);
  bool was_tried(const SolverChoice& choice) const;
  std::string diagonal_preconditioner() const { return facts_.zero_diagonal ? "none" : "jacobi"; }

  MatrixFacts facts_;
  SolverChoice wish_;
  Costs costs_;
  std::optional<double> lu_flops_;
  std::vector<Rung> ladder_;
  SolverChoice current_;
  std::vector<Trial> trials_;
  bool is_last_ = false;  ///< the current choice runs to its end
  bool needs_double_cycle_ = false;
};

}  // namespace sparsec
