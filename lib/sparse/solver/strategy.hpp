#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "io/archive.hpp"
#include "sparse/matrix_facts.hpp"
#include "sparse/solver/options.hpp"

namespace sparsec {

/// Such as "cg with jacobi".
std::string describe(const SolverChoice& choice);

/// A few words that follow a choice's name, such as "broke down".
std::string_view describe(SolverStatus status);

/// What "auto" means: a ladder of choices from the cheapest to the surest. It holds only choices
/// that agree with what the user has fixed.
class Strategy {
 public:
  struct Trial {
    SolverChoice choice;
    SolverStatus status;
    double iterations_needed;
  };

  /// `substitutes_slowly`: triangular solves would leave most of this rank's hardware idle.
  Strategy(const MatrixFacts& facts, SolverChoice wish, bool substitutes_slowly);

  const SolverChoice& current() const { return current_; }
  const std::vector<Trial>& trials() const { return trials_; }

  /// Whether the user has fixed nothing.
  bool is_free() const { return wish_ == SolverChoice{}; }

  /// What the first choice rests on, and what has been tried since. Empty if the user left nothing
  /// open.
  std::string story() const;

  /// How many more iterations the current choice may be seen to need before another is tried.
  double allowance(std::int64_t iterations_left) const;

  /// Notes how the current choice has done, and takes the next one. False if there is none.
  /// `lu_is_affordable` is asked only if that matters.
  bool move_on(SolverStatus status, double iterations_needed,
               const std::function<bool()>& lu_is_affordable);

  /// Whether the current choice is to run to its end, with no other after it.
  bool is_spent() const { return is_last_; }

  /// What was saved under another wish or goal is ignored, save that the choice then in use stays
  /// if it is on the ladder.
  void fields(Archive& archive, const std::string& goal);

 private:
  std::vector<SolverChoice> iterative_choices(bool substitutes_slowly) const;
  bool is_ruled_out(const SolverChoice& choice) const;
  bool is_small() const;

  MatrixFacts facts_;
  SolverChoice wish_;
  std::vector<SolverChoice> ladder_;
  SolverChoice current_;
  std::vector<Trial> trials_;
  bool is_last_ = false;  ///< the current choice runs to its end
};

}  // namespace sparsec
