#pragma once

#include "kernels/krylov/bicgstab.hpp"
#include "sparse/krylov/method.hpp"

namespace sparsec {

/// BiCGStab (van der Vorst 1992), for any matrix. An iteration has two products. After a breakdown,
/// a new start brings a new shadow residual, which mostly cures it.
template <class T>
class Bicgstab final : public Method<T> {
 public:
  explicit Bicgstab(const MethodInputs<T>& inputs) : in_(inputs) {}

  std::vector<double> start(const Vectors<T>& r) override {
    for (Vectors<T>* vectors : {&r_, &shadow_, &p_}) copy(in_.queue, r, *vectors);
    dot(in_.comm, in_.queue, shadow_, r_, rhos_);
    std::vector<double> sizes;
    for (const WideOf<T> rho : in_.queue.fetch(rhos_)) sizes.push_back(std::sqrt(real_part(rho)));
    in_.queue.assign(shadow_norms_, sizes);
    return sizes;
  }

  void submit_iteration() override {
    const auto& [comm, queue, a, m, progress, x, restart] = in_;
    const auto scalars =
        group<kernels::BicgstabScalars<T>>(read(progress.halts), read(rhos_), read(sigmas_));

    // A step of BiCG: y = M^-1 p, v = A y, alpha = rho / shadow^H v, and r -= alpha v
    m.apply(p_, y_, progress.halts);
    a.multiply(y_, v_, progress.halts);
    dot(comm, queue, shadow_, v_, sigmas_, progress.halts);
    queue.submit(kernels::BicgstabHalfStep<T>{}, scalars, read(v_), read_write(r_));

    // A step that minimises the residual: z = M^-1 r, t = A z, and omega = t^H r / t^H t
    m.apply(r_, z_, progress.halts);
    a.multiply(z_, t_, progress.halts);
    queue.submit(kernels::BicgstabMeasure<T>{}, read(progress.halts), read(t_), read(r_),
                 write(slopes_));
    sum_over_ranks(comm, queue, slopes_);

    // x += alpha y + omega z, r -= omega t, and the new rho = shadow^H r
    queue.submit(kernels::BicgstabFullStep<T>{}, scalars, read(slopes_), read(shadow_), read(y_),
                 read(z_), read(t_), read_write(x), read_write(r_), write(sums_));
    sum_over_ranks(comm, queue, sums_);

    // beta = (new rho / rho) (alpha / omega), and p = r + beta (p - omega v)
    queue.submit(kernels::BicgstabDirection<T>{}, scalars, read(slopes_), read(sums_), read(r_),
                 read(v_), read_write(p_));
    queue.submit(kernels::BicgstabClose<T>{}, read(sigmas_), read(slopes_), read(sums_),
                 read(shadow_norms_), read_write(rhos_), progress.marks());
  }

  const Vectors<T>& iterate() override { return in_.x; }

  void fields(const VectorArchive<T>& saved) override {
    Archive& archive = saved.archive;
    saved.vectors("r", r_);
    saved.vectors("p", p_);
    saved.vectors("shadow", shadow_);
    archive.list<double>("bicgstab_rhos", rhos_);
    archive.list<double>("bicgstab_shadow_norms", shadow_norms_);
  }

  /// Its residual may wander for long before it falls.
  std::optional<std::int64_t> patience() const override { return 2048; }

 private:
  MethodInputs<T> in_;
  Vectors<T> r_{in_.x.shape()};
  Vectors<T> shadow_{in_.x.shape()};
  Vectors<T> p_{in_.x.shape()};
  Vectors<T> y_{in_.x.shape()};
  Vectors<T> v_{in_.x.shape()};
  Vectors<T> z_{in_.x.shape()};
  Vectors<T> t_{in_.x.shape()};
  Buffer<WideOf<T>> rhos_{in_.x.count()};
  Buffer<WideOf<T>> sigmas_{in_.x.count()};
  Buffer<kernels::DotAndSquare<T>> slopes_{in_.x.count()};
  Buffer<kernels::DotAndSquare<T>> sums_{in_.x.count()};
  Buffer<double> shadow_norms_{in_.x.count()};
};

}  // namespace sparsec
