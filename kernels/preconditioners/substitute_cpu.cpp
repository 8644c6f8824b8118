#include "kernels/preconditioners/substitute.hpp"
#include "kernels/sparse/product_cpu.hpp"

namespace sparsec::kernels {
namespace {

template <class T>
void substitute(const TriangleView<T> a, In<T> r, Out<T> z) {
  for (std::size_t place = 0; place < a.rows.size(); ++place) {
    const LocalIndex row = a.rows[place];
    const LocalIndex first = a.pattern.row_starts[place];
    const LocalIndex end = a.pattern.row_starts[place + 1];
    prefetch_ahead(a.values.data() + first, end - first);
    prefetch_ahead(a.pattern.columns.data() + first);
    T sum = a.factors.empty() ? r[row] : a.factors[place] * r[row];
    for (LocalIndex entry = first; entry < end; ++entry)
      sum -= a.values[entry] * z[a.pattern.columns[entry]];
    z[row] = sum;
  }
}

}  // namespace

template <class T>
void Substitute<T>::run(const Cpu& cpu, Views v) const {
  for_each_piece(cpu, v.r.count(), [&](std::size_t k) {
    if (!v.halts.of(k)) substitute(v.triangle, v.r[k], v.z[k]);
  });
}

#define SPARSEC_INSTANTIATE(T) template struct Substitute<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
