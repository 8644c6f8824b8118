#pragma once

#include "kernels/krylov/gmres.hpp"
#include "sparse/krylov/method.hpp"

namespace sparsec {

/// Restarted flexible GMRES (Saad 1993), for any matrix. It keeps the directions M^-1 v beside the
/// basis, so M may change from step to step. x itself moves only at a restart.
template <class T>
class Gmres final : public Method<T> {
 public:
  explicit Gmres(const MethodInputs<T>& inputs) : in_(inputs) {
    clear(in_.queue, basis_);
    clear(in_.queue, directions_);
  }

  std::vector<double> start(const Vectors<T>& r) override {
    const auto& [comm, queue, a, m, progress, x, restart] = in_;
    queue.submit(kernels::RealDot<T>{}, read(HaltFlags{}), read(r), read(r), write(squares_));
    sum_over_ranks(comm, queue, squares_);

    std::vector<double> sizes;
    std::vector<WideOf<T>> dense(dense_.size());
    for (const double square : queue.fetch(squares_)) {
      kernels::GmresState<T>{restart, {}, dense}[sizes.size()].g[0] = std::sqrt(square);
      sizes.push_back(std::sqrt(square));
    }
    queue.assign(dense_, dense);
    queue.assign(steps_, std::vector<std::int64_t>(count_));
    queue.submit(kernels::GmresExtend<T>{0}, read(HaltFlags{}), read(steps_), read(squares_),
                 read(r), write(v_), read_write(basis_));
    return sizes;
  }

  void submit_iteration() override {
    const auto& [comm, queue, a, m, progress, x, restart] = in_;
    const auto halts = read(progress.halts);

    // z = M^-1 v, and w = A z
    m.apply(v_, z_, progress.halts);
    a.multiply(z_, w_, progress.halts);

    // h = V^H w, and w -= V h
    queue.submit(kernels::GmresProject<T>{}, halts, read(steps_), read(basis_), read(v_), read(w_),
                 write(products_));
    sum_over_ranks(comm, queue, products_);
    queue.submit(kernels::GmresSubtract<T>{}, halts, read(products_), state(), read(basis_),
                 read(z_), read_write(directions_), read_write(w_), write(squares_));
    sum_over_ranks(comm, queue, squares_);

    // v = w / |w| joins V, and a rotation of h gives the residual's size
    queue.submit(kernels::GmresExtend<T>{1}, halts, read(steps_), read(squares_), read(w_),
                 read_write(v_), read_write(basis_));
    queue.submit(kernels::GmresClose<T>{}, read(squares_), state(), progress.marks());
  }

  const Vectors<T>& iterate() override {
    copy(in_.queue, in_.x, w_);
    in_.queue.submit(kernels::GmresIterate<T>{}, state(), read(directions_), read_write(w_));
    return w_;
  }

  void fields(const VectorArchive<T>& saved) override {
    Archive& archive = saved.archive;
    archive.list<std::int64_t>("gmres_steps", steps_);
    archive.list<double>("gmres_dense", dense_);
    const std::size_t steps = std::ranges::max(in_.queue.fetch(steps_));
    const std::size_t in_use = std::min(steps + 1, in_.restart) * count_;
    saved.vectors("x_at_restart", in_.x);
    saved.vectors("v", v_);
    saved.vectors("basis", basis_, in_use);
    saved.vectors("directions", directions_, in_use);
  }

  std::optional<std::int64_t> cycle_length() const override { return in_.restart; }
  std::optional<std::int64_t> patience() const override {
    return std::max<std::int64_t>(256, 2 * in_.restart);
  }

 private:
  auto state() {
    return group<kernels::GmresState<T>>(Plain{in_.restart}, read_write(steps_),
                                         read_write(dense_));
  }

  MethodInputs<T> in_;
  std::size_t count_ = in_.x.count();
  Vectors<T> v_{in_.x.shape()};
  Vectors<T> z_{in_.x.shape()};
  Vectors<T> w_{in_.x.shape()};
  Vectors<T> basis_{in_.x.length(), in_.restart* count_};
  Vectors<T> directions_{basis_.shape()};
  Buffer<std::int64_t> steps_{count_};
  Buffer<WideOf<T>> dense_{kernels::Arnoldi<WideOf<T>>::size(in_.restart) * count_};
  Buffer<kernels::TileProducts<WideOf<T>>> products_{divide_up(in_.restart, kernels::basis_tile) *
                                                     count_};
  Buffer<double> squares_{count_};
};

}  // namespace sparsec
