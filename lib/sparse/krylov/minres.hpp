#pragma once

#include "kernels/krylov/minres.hpp"
#include "sparse/krylov/method.hpp"

namespace sparsec {

/// MINRES (Paige and Saunders 1975), for Hermitian matrices that may be indefinite. It minimises
/// the residual in the norm of M^-1, so M must be positive definite.
template <class T>
class Minres final : public Method<T> {
 public:
  explicit Minres(const MethodInputs<T>& inputs) : in_(inputs) {}

  std::vector<double> start(const Vectors<T>& r) override {
    const auto& [comm, queue, a, m, progress, x, restart] = in_;
    for (Vectors<T>* earlier : {&v_before_, &w_, &w_before_}) clear(queue, *earlier);
    copy(queue, r, v_);
    m.apply(v_, z_, {});
    queue.submit(kernels::RealDot<T>{}, read(HaltFlags{}), read(v_), read(z_), write(squares_));
    sum_over_ranks(comm, queue, squares_);

    std::vector<kernels::MinresState> states;
    std::vector<double> sizes;
    for (const double square : queue.fetch(squares_)) {
      sizes.push_back(std::sqrt(square));
      states.push_back({.gamma = sizes.back(), .eta = sizes.back()});
    }
    queue.assign(states_, states);
    return sizes;
  }

  void submit_iteration() override {
    const auto& [comm, queue, a, m, progress, x, restart] = in_;
    const auto scalars =
        group<kernels::MinresScalars>(read(progress.halts), read(states_), read(forms_));
    const Buffer<T>* const diagonal = m.inverse_diagonal();

    // q = A z, and delta = z^H q
    a.multiply(z_, q_, progress.halts, forms_);
    sum_over_ranks(comm, queue, forms_);

    // The next Lanczos vector v, then q = M^-1 v and gamma^2 = v^H q
    queue.submit(kernels::MinresLanczos<T>{}, scalars,
                 read(diagonal != nullptr ? *diagonal : identity_), read_write(q_), read_write(v_),
                 read_write(v_before_), write(squares_));
    if (diagonal == nullptr) {
      m.apply(v_, q_, progress.halts);
      queue.submit(kernels::RealDot<T>{}, read(progress.halts), read(v_), read(q_),
                   write(squares_));
    }
    sum_over_ranks(comm, queue, squares_);

    // A rotation gives the next direction w, and the step of x along it
    queue.submit(kernels::MinresUpdate<T>{}, scalars, read(squares_), read(q_), read_write(z_),
                 read_write(w_), read_write(w_before_), read_write(x));
    queue.submit(kernels::MinresClose{}, read(forms_), read(squares_), read_write(states_),
                 progress.marks());
  }

  const Vectors<T>& iterate() override { return in_.x; }

  void fields(const VectorArchive<T>& saved) override {
    Archive& archive = saved.archive;
    saved.vectors("v", v_);
    saved.vectors("v_before", v_before_);
    saved.vectors("z", z_);
    saved.vectors("w", w_);
    saved.vectors("w_before", w_before_);
    archive.list<double>("minres_states", states_);
  }

  std::optional<std::int64_t> patience() const override { return 1024; }

 private:
  MethodInputs<T> in_;
  Vectors<T> v_{in_.x.shape()};
  Vectors<T> v_before_{in_.x.shape()};
  Vectors<T> z_{in_.x.shape()};
  Vectors<T> q_{in_.x.shape()};
  Vectors<T> w_{in_.x.shape()};
  Vectors<T> w_before_{in_.x.shape()};
  Buffer<T> identity_;
  Buffer<kernels::MinresState> states_{in_.x.count()};
  Buffer<double> forms_{in_.x.count()};
  Buffer<double> squares_{in_.x.count()};
};

}  // namespace sparsec
