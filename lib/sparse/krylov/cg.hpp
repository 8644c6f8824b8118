#pragma once

#include "kernels/krylov/cg.hpp"
#include "sparse/krylov/condition.hpp"
#include "sparse/krylov/method.hpp"

namespace sparsec {

/// Conjugate gradients (Hestenes and Stiefel 1952), for Hermitian definite matrices of either sign.
/// Around a multigrid cycle it takes its flexible form.
template <class T>
class ConjugateGradient final : public Method<T> {
 public:
  explicit ConjugateGradient(const MethodInputs<T>& inputs) : in_(inputs) {
    in_.queue.submit(kernels::Clear<kernels::CgCoefficients>{}, write(coefficients_));
    in_.queue.set(coefficient_count_, std::int64_t{0});
  }

  std::vector<double> start(const Vectors<T>& r) override {
    const auto& [comm, queue, a, m, progress, x, restart] = in_;
    copy(queue, r, r_);
    if (is_flexible_) {
      clear(queue, p_);
      clear(queue, q_);
    } else {
      m.apply(r_, p_, {});
    }
    queue.submit(kernels::CgMeasure<T>{}, read(HaltFlags{}), read(r_), read(p_), write(sums_));
    sum_over_ranks(comm, queue, sums_);

    std::vector<kernels::CgState> states;
    std::vector<double> sizes;
    for (const auto [rho, residual_square] : queue.fetch(sums_)) {
      states.push_back({rho, 0});
      sizes.push_back(std::sqrt(residual_square));
    }
    queue.assign(states_, states);
    earlier_condition_ = condition_estimate().value_or(0);
    queue.set(coefficient_count_, std::int64_t{0});
    return sizes;
  }

  void submit_iteration() override {
    is_flexible_ ? submit_flexible_step() : submit_step();
    in_.queue.submit(kernels::CgClose{is_flexible_}, read(curvatures_), read(sums_),
                     read_write(states_), read_write(coefficients_), read_write(coefficient_count_),
                     in_.progress.marks());
  }

  const Vectors<T>& iterate() override { return in_.x; }

  void fields(const VectorArchive<T>& saved) override {
    Archive& archive = saved.archive;
    saved.vectors("r", r_);
    saved.vectors("p", p_);
    if (is_flexible_) saved.vectors("q", q_);
    archive.list<double>("cg_states", states_);
    archive.list<double>("cg_coefficients", coefficients_);
    archive.list<std::int64_t>("cg_coefficient_count", coefficient_count_);
    archive.value("cg_earlier_condition", earlier_condition_);
  }

  std::optional<double> condition_estimate() override {
    double condition = earlier_condition_;
    if (const std::size_t count = in_.queue.fetch(coefficient_count_)[0]; count > 0) {
      condition =
          std::max(condition, estimate_condition(in_.queue.fetch(coefficients_).first(count)));
    }
    return condition > 0 ? std::optional(condition) : std::nullopt;
  }

 private:
  static constexpr std::size_t most_coefficients = 4096;

  auto scalars() const {
    return group<kernels::CgScalars>(read(in_.progress.halts), read(states_), read(curvatures_));
  }

  void submit_step() {
    const auto& [comm, queue, a, m, progress, x, restart] = in_;
    const Buffer<T>* const diagonal = m.inverse_diagonal();
    const Buffer<T>& folded = diagonal != nullptr ? *diagonal : identity_;

    // q = A p, and the curvature p^H q
    a.multiply(p_, q_, progress.halts, curvatures_);
    sum_over_ranks(comm, queue, curvatures_);

    // alpha = rho / curvature, r -= alpha q, z = M^-1 r, and the new rho = r^H z
    queue.submit(kernels::CgResidual<T>{}, scalars(), read(folded), read(q_), read_write(r_),
                 write(sums_));
    if (diagonal == nullptr) {
      m.apply(r_, q_, progress.halts);
      queue.submit(kernels::CgMeasure<T>{}, read(progress.halts), read(r_), read(q_), write(sums_));
    }
    sum_over_ranks(comm, queue, sums_);

    // x += alpha p, beta = new rho / rho, and p = z + beta p
    queue.submit(kernels::CgDirection<T>{}, scalars(), read(sums_), read(folded),
                 read(diagonal != nullptr ? r_ : q_), read_write(x), read_write(p_));
  }

  void submit_flexible_step() {
    const auto& [comm, queue, a, m, progress, x, restart] = in_;

    // z = M^-1 r, rho = r^H z, beta = -z^H q / the last curvature, and p = z + beta p
    m.apply(r_, z_, progress.halts);
    queue.submit(kernels::FlexibleCgMeasure<T>{}, read(progress.halts), read(r_), read(z_),
                 read(q_), write(turns_));
    sum_over_ranks(comm, queue, turns_);
    queue.submit(kernels::FlexibleCgDirection<T>{}, read(progress.halts), read(states_),
                 read(turns_), read(z_), read_write(p_));

    // q = A p, and the curvature p^H q
    a.multiply(p_, q_, progress.halts, curvatures_);
    sum_over_ranks(comm, queue, curvatures_);

    // alpha = rho / curvature, x += alpha p, and r -= alpha q
    queue.submit(kernels::FlexibleCgStep<T>{comm.is_root()}, scalars(), read(turns_), read(p_),
                 read(q_), read_write(x), read_write(r_), write(sums_));
    sum_over_ranks(comm, queue, sums_);
  }

  MethodInputs<T> in_;
  bool is_flexible_ = in_.preconditioner.is_cycle();
  Vectors<T> r_{in_.x.shape()};
  Vectors<T> p_{in_.x.shape()};
  Vectors<T> q_{in_.x.shape()};  ///< A p; unless it is flexible, z too
  Vectors<T> z_{in_.x.shape()};  ///< these two only if it is flexible
  Buffer<kernels::CgTurn> turns_{in_.x.count()};
  Buffer<T> identity_;
  Buffer<kernels::CgState> states_{in_.x.count()};
  Buffer<double> curvatures_{in_.x.count()};
  Buffer<kernels::CgSums> sums_{in_.x.count()};
  Buffer<kernels::CgCoefficients> coefficients_{most_coefficients};
  Buffer<std::int64_t> coefficient_count_;
  double earlier_condition_ = 0;  ///< the largest estimate before the latest start
};

}  // namespace sparsec
