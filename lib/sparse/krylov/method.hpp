#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/krylov/progress.hpp"
#include "sparse/krylov/vector_archive.hpp"
#include "sparse/matrix.hpp"
#include "sparse/preconditioners/preconditioner.hpp"

namespace sparsec {

/// The buffers of kernels::ProgressView.
struct SolverProgress {
  HaltFlags halts;
  Buffer<kernels::Track> tracks;
  Buffer<std::int64_t> iteration;
  Buffer<double> history;

  auto marks() {
    return group<kernels::ProgressView>(read_write(halts.flags), read_write(tracks),
                                        read_write(iteration), read_write(history));
  }
};

/// What a method works with. All of it outlives the method.
template <class T>
struct MethodInputs {
  const Communicator& comm;
  Queue& queue;
  Matrix<T>& matrix;
  Preconditioner<T>& preconditioner;
  SolverProgress& progress;
  Vectors<T>& x;
  std::size_t restart;  ///< of GMRES
};

/// The recurrence of an iterative method. It neither judges its results nor waits for the device.
template <class T>
class Method {
 public:
  virtual ~Method() = default;

  /// Begins anew at x, whose residual is r. Returns the sizes of r in the method's own norm.
  virtual std::vector<double> start(const Vectors<T>& r) = 0;

  virtual void submit_iteration() = 0;

  /// The present approximation. It is good until the next iteration.
  virtual const Vectors<T>& iterate() = 0;

  /// All that the recurrence carries from one iteration to the next, except the iterate.
  virtual void fields(const VectorArchive<T>& saved) = 0;

  /// After so many iterations without progress, none is to be expected.
  virtual std::optional<std::int64_t> patience() const { return std::nullopt; }

  /// The most iterations from one start to the next.
  virtual std::optional<std::int64_t> cycle_length() const { return std::nullopt; }

  /// A lower bound on the condition number of the preconditioned matrix.
  virtual std::optional<double> condition_estimate() { return std::nullopt; }
};

std::vector<std::string_view> method_names();

/// Refuses a name that is not one of `method_names`.
template <class T>
std::unique_ptr<Method<T>> make_method(std::string_view name, const MethodInputs<T>& inputs);

}  // namespace sparsec
