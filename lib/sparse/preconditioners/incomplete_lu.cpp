#include "sparse/preconditioners/incomplete_lu.hpp"

#include "core/text.hpp"
#include "sparse/formats/choice.hpp"
#include "sparse/preconditioners/triangular_solve.hpp"
#include "sparse/vector_algebra.hpp"

namespace sparsec {
namespace {

template <class T>
class BySubstitution final : public Preconditioner<T> {
 public:
  BySubstitution(Queue& queue, const IncompleteFactors<T>& factors)
      : forward_(queue, factors.lower, TriangularSolve<T>::Side::lower, {}),
        backward_(queue, factors.upper, TriangularSolve<T>::Side::upper, factors.inverse_pivots) {}

  void apply(const Vectors<T>& r, Vectors<T>& z, const HaltFlags& halts) override {
    forward_(r, z, halts);
    backward_(z, z, halts);
  }

 private:
  TriangularSolve<T> forward_;
  TriangularSolve<T> backward_;
};

/// Each triangular solve gives way to a few Jacobi sweeps (Anzt, Chow and Dongarra 2015). They are
/// plain products, so they use all threads and the whole bandwidth. A Hermitian M stays Hermitian.
template <class T>
class BySweeps final : public Preconditioner<T> {
 public:
  BySweeps(const PreconditionerInputs<T>& inputs, const IncompleteFactors<T>& factors)
      : queue_(&inputs.queue),
        sweeps_(inputs.sweeps),
        lower_(store(inputs.comm, factors.lower)),
        upper_(store(inputs.comm, factors.upper)),
        inverse_pivots_(buffer_of(inputs.queue, factors.inverse_pivots)),
        between_(inputs.matrix.size(), inputs.vectors),
        product_(between_.shape()) {}

  void apply(const Vectors<T>& r, Vectors<T>& z, const HaltFlags& halts) override {
    sweep(*lower_, r, between_, halts);
    queue_->submit(kernels::ScaleRows<T>{}, read(halts), read(inverse_pivots_), read(between_),
                   write(between_));
    sweep(*upper_, between_, z, halts);
  }

 private:
  std::unique_ptr<Format<T>> store(const Communicator& comm, const Triangle<T>& triangle) {
    CsrArrays<T> csr{buffer_of(*queue_, triangle.row_starts), buffer_of(*queue_, triangle.columns),
                     buffer_of(*queue_, triangle.values)};
    return convert(comm, *queue_, std::move(csr), {}).format;
  }

  /// z = r - triangle z, starting from z = r.
  void sweep(Format<T>& triangle, const Vectors<T>& r, Vectors<T>& z, const HaltFlags& halts) {
    for (int done = 0; done < sweeps_; ++done) {
      triangle.multiply(*queue_, {halts, done == 0 ? r : z, product_, no_form_});
      axpby(*queue_, 1, r, -1, product_, z);
    }
  }

  Queue* queue_;
  int sweeps_;
  std::unique_ptr<Format<T>> lower_;
  std::unique_ptr<Format<T>> upper_;
  Buffer<T> inverse_pivots_;
  Vectors<T> between_;
  Vectors<T> product_;
  Buffer<double> no_form_;
};

}  // namespace

template <class T>
std::unique_ptr<Preconditioner<T>> make_incomplete_lu(const PreconditionerInputs<T>& inputs) {
  IncompleteFactors<T> factors;
  inputs.comm.agree([&] { factors = factor_incompletely(inputs.matrix, inputs.definite); });
  if (const GlobalIndex replaced = inputs.comm.sum(factors.replaced_pivots); replaced > 0) {
    inputs.log.note("ilu0 met {} at or near zero, and put the row's largest entry there",
                    counted(replaced, "pivot"));
  }
  if (const double shift = inputs.comm.max(factors.shift); shift > 0) {
    inputs.log.note("ilu0 broke down, and succeeded with the diagonal made {:.3g}% larger",
                    100 * shift);
  }
  if (inputs.sweeps > 0) return std::make_unique<BySweeps<T>>(inputs, factors);
  return std::make_unique<BySubstitution<T>>(inputs.queue, factors);
}

#define SPARSEC_INSTANTIATE(T) \
  template std::unique_ptr<Preconditioner<T>> make_incomplete_lu(const PreconditionerInputs<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
