#include "kernels/opencl/loops.hpp"
#include "kernels/vector/algebra.hpp"
#include "kernels/vector/rows.hpp"
#include "kernels/vector/stepping.hpp"

namespace sparsec::kernels {

using opencl::Arguments;
using opencl::extent_of;
using opencl::totals;
using opencl::typed;

template <class T>
void Axpby<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, typed<T>("vector.cl", "axpby"), extent_of(v.z),
                 Arguments(alpha, beta, v.x, v.y, v.z));
}

template <class T>
void ScaleRows<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, typed<T>("vector.cl", "scale_rows"), extent_of(v.y),
                 Arguments(v.halts, v.factors, v.x, v.y));
}

template <class T>
void Dot<T>::run(const OpenCl& device, Views v) const {
  reduce(device, typed<T>("vector.cl", "inner_products"), {v.x.length(), v.sums.size()},
         Arguments(v.halts, v.x, v.y), totals(v.sums));
}

template <class T>
void RealDot<T>::run(const OpenCl& device, Views v) const {
  reduce(device, typed<T>("vector.cl", "real_products"), {v.x.length(), v.sums.size()},
         Arguments(v.halts, v.x, v.y), totals(v.sums));
}

template <class T>
void SumSquares<T>::run(const OpenCl& device, Views v) const {
  reduce(device, typed<T>("vector.cl", "sum_squares"), {v.x.length(), v.sums.size()},
         Arguments(SafeSquares::limit, SafeSquares::unit, v.weights, v.x), totals(v.sums));
}

template <class T>
void PackRows<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, typed<T>("vector.cl", "pack_rows"), {v.rows.size(), v.source.count()},
                 Arguments(v.rows, v.rows.size(), v.source, v.packed));
}

template <class T>
void AddRows<T>::run(const OpenCl& device, Views v) const {
  reduce(device, typed<T>("vector.cl", "add_rows"), {v.rows.size(), v.y.count()},
         Arguments(v.halts, v.rows, v.rows.size(), v.part, v.x, v.y),
         {.values = v.form, .are_added_to = true});
}

template <class T>
void Rescale<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, typed<T>("vector.cl", "rescale"), extent_of(v.y),
                 Arguments(v.factors, v.weights, v.x, v.y));
}

template <class T>
void Accumulate<T>::run(const OpenCl& device, Views v) const {
  for_each_share(device, typed<T>("vector.cl", "accumulate"), extent_of(v.u),
                 Arguments(dt, v.rate, v.u, v.carry));
}

#define SPARSEC_INSTANTIATE(T)                                  \
  template void Axpby<T>::run(const OpenCl&, Views) const;      \
  template void ScaleRows<T>::run(const OpenCl&, Views) const;  \
  template void Dot<T>::run(const OpenCl&, Views) const;        \
  template void RealDot<T>::run(const OpenCl&, Views) const;    \
  template void SumSquares<T>::run(const OpenCl&, Views) const; \
  template void PackRows<T>::run(const OpenCl&, Views) const;   \
  template void AddRows<T>::run(const OpenCl&, Views) const;    \
  template void Rescale<T>::run(const OpenCl&, Views) const;    \
  template void Accumulate<T>::run(const OpenCl&, Views) const;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
