#include <limits>

#include "kernels/krylov/bicgstab.hpp"
#include "kernels/krylov/cg.hpp"
#include "kernels/krylov/gmres.hpp"
#include "kernels/krylov/minres.hpp"
#include "kernels/opencl/loops.hpp"

namespace sparsec::kernels {

using opencl::Arguments;
using opencl::extent_of;
using opencl::record;
using opencl::totals;
using opencl::typed;

namespace {

// The .cl files declare these again.
static_assert(sizeof(Track) == 3 * sizeof(double));
static_assert(sizeof(CgState) == 2 * sizeof(double) && sizeof(CgSums) == 2 * sizeof(double));
static_assert(sizeof(MinresState) == 7 * sizeof(double));
static_assert(sizeof(DotAndSquare<Complex>) == 4 * sizeof(double));

auto record_of(const ProgressView& p) {
  return record("Progress", p.halts, p.tracks, p.tracks.size(), p.iteration, p.history,
                p.history.size());
}

auto record_of(const CgScalars& s) { return record("CgScalars", s.halts, s.states, s.curvatures); }

auto record_of(const MinresScalars& s) {
  return record("MinresScalars", s.halts, s.states, s.forms);
}

template <class T>
auto record_of(const BicgstabScalars<T>& s) {
  return record("BicgstabScalars", s.halts, s.rhos, s.sigmas);
}

template <class T>
auto record_of(const GmresState<T>& s) {
  return record("GmresState", s.restart, s.steps, s.dense, Arnoldi<WideOf<T>>::size(s.restart));
}

template <class T>
opencl::Function gmres_function(std::string_view name) {
  return typed<T>("gmres.cl", name, {{{"TILE", basis_tile}}});
}

}  // namespace

template <class T>
void CgResidual<T>::run(const OpenCl& device, Views v) const {
  reduce(device, typed<T>("cg.cl", "cg_residual"), extent_of(v.r),
         Arguments(record_of(v.scalars), v.inverse_diagonal, v.q, v.r), totals(v.sums));
}

template <class T>
void CgMeasure<T>::run(const OpenCl& device, Views v) const {
  reduce(device, typed<T>("cg.cl", "cg_measure"), extent_of(v.r), Arguments(v.halts, v.r, v.z),
         totals(v.sums));
}

template <class T>
void CgDirection<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, typed<T>("cg.cl", "cg_direction"), extent_of(v.x),
                 Arguments(record_of(v.scalars), v.sums, v.inverse_diagonal, v.source, v.x, v.p));
}

void CgClose::run(const OpenCl& device, Views v) const {
  run_once(device, typed<double>("cg.cl", "cg_close"),
           Arguments(is_flexible, v.curvatures, v.sums, v.states,
                     record("CgRecord", v.coefficients, v.coefficients.size(), v.coefficient_count),
                     record_of(v.progress)));
}

template <class T>
void MinresLanczos<T>::run(const OpenCl& device, Views v) const {
  reduce(device, typed<T>("minres.cl", "minres_lanczos"), extent_of(v.v),
         Arguments(record_of(v.scalars), v.inverse_diagonal, v.q, v.v, v.v_before),
         totals(v.squares));
}

template <class T>
void MinresUpdate<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, typed<T>("minres.cl", "minres_update"), extent_of(v.x),
                 Arguments(record_of(v.scalars), v.squares, v.q, v.z, v.w, v.w_before, v.x));
}

void MinresClose::run(const OpenCl& device, Views v) const {
  run_once(device, typed<double>("minres.cl", "minres_close"),
           Arguments(v.forms, v.squares, v.states, record_of(v.progress)));
}

template <class T>
void BicgstabHalfStep<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, typed<T>("bicgstab.cl", "bicgstab_half_step"), extent_of(v.r),
                 Arguments(record_of(v.scalars), v.v, v.r));
}

template <class T>
void BicgstabMeasure<T>::run(const OpenCl& device, Views v) const {
  reduce(device, typed<T>("bicgstab.cl", "bicgstab_measure"), extent_of(v.r),
         Arguments(v.halts, v.t, v.r), totals(v.slopes));
}

template <class T>
void BicgstabFullStep<T>::run(const OpenCl& device, Views v) const {
  reduce(device, typed<T>("bicgstab.cl", "bicgstab_full_step"), extent_of(v.r),
         Arguments(record_of(v.scalars), v.slopes, v.shadow, v.y, v.z, v.t, v.x, v.r),
         totals(v.sums));
}

template <class T>
void BicgstabDirection<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, typed<T>("bicgstab.cl", "bicgstab_direction"), extent_of(v.p),
                 Arguments(record_of(v.scalars), v.slopes, v.sums, v.r, v.v, v.p));
}

template <class T>
void BicgstabClose<T>::run(const OpenCl& device, Views v) const {
  const double epsilon = std::numeric_limits<RealOf<T>>::epsilon();
  run_once(device, typed<WideOf<T>>("bicgstab.cl", "bicgstab_close"),
           Arguments(epsilon, v.sigmas, v.slopes, v.sums, v.shadow_norms, v.rhos,
                     record_of(v.progress)));
}

template <class T>
void GmresExtend<T>::run(const OpenCl& device, Views v) const {
  for_each_share(
      device, gmres_function<T>("gmres_extend"), extent_of(v.w),
      Arguments(std::int64_t{unclosed_steps}, v.halts, v.steps, v.squares, v.w, v.v, v.basis));
}

template <class T>
void GmresProject<T>::run(const OpenCl& device, Views v) const {
  reduce(device, gmres_function<T>("gmres_project"), {v.w.length(), v.products.size()},
         Arguments(v.halts, v.steps, v.basis, v.v, v.w), totals(v.products));
}

template <class T>
void GmresSubtract<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, gmres_function<WideOf<T>>("gmres_find_column"),
                 {v.state.restart, v.w.count()},
                 Arguments(v.halts, v.products, v.state.tiles(), record_of(v.state)));
  reduce(device, gmres_function<T>("gmres_subtract"), extent_of(v.w),
         Arguments(v.halts, record_of(v.state), v.basis, v.z, v.directions, v.w),
         totals(v.squares));
}

template <class T>
void GmresClose<T>::run(const OpenCl& device, Views v) const {
  run_once(device, gmres_function<WideOf<T>>("gmres_close"),
           Arguments(v.squares, record_of(v.state), record_of(v.progress)));
}

template <class T>
void GmresIterate<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, gmres_function<WideOf<T>>("gmres_solve"), {v.x.count()},
                 Arguments(record_of(v.state), v.x.count()));
  for_each_share(device, gmres_function<T>("gmres_iterate"), extent_of(v.x),
                 Arguments(record_of(v.state), v.directions, v.x));
}

#define SPARSEC_INSTANTIATE(T)                                         \
  template void CgResidual<T>::run(const OpenCl&, Views) const;        \
  template void CgMeasure<T>::run(const OpenCl&, Views) const;         \
  template void CgDirection<T>::run(const OpenCl&, Views) const;       \
  template void MinresLanczos<T>::run(const OpenCl&, Views) const;     \
  template void MinresUpdate<T>::run(const OpenCl&, Views) const;      \
  template void BicgstabHalfStep<T>::run(const OpenCl&, Views) const;  \
  template void BicgstabMeasure<T>::run(const OpenCl&, Views) const;   \
  template void BicgstabFullStep<T>::run(const OpenCl&, Views) const;  \
  template void BicgstabDirection<T>::run(const OpenCl&, Views) const; \
  template void BicgstabClose<T>::run(const OpenCl&, Views) const;     \
  template void GmresExtend<T>::run(const OpenCl&, Views) const;       \
  template void GmresProject<T>::run(const OpenCl&, Views) const;      \
  template void GmresSubtract<T>::run(const OpenCl&, Views) const;     \
  template void GmresClose<T>::run(const OpenCl&, Views) const;        \
  template void GmresIterate<T>::run(const OpenCl&, Views) const;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
