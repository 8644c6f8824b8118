#include "kernels/vector/rows.hpp"

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

template <class T>
void PackRows<T>::run(const Backend& backend, Views v) const {
  const auto pack = SPARSEC_LAMBDA(std::size_t k, Share share) {
    for (const std::size_t i : share) v.packed[i * v.source.count() + k] = v.source[k][v.rows[i]];
  };
  for_each_share(backend, v.source.count(), v.rows.size(), pack);
}

template <class T>
void AddRows<T>::run(const Backend& backend, Views v) const {
  const auto add = SPARSEC_LAMBDA(std::size_t k, Share share) {
    double form = 0;
    if (v.halts.all()) return form;
    for (const std::size_t i : share) {
      v.y[k][v.rows[i]] += v.part[k][i];
      form += real_product(v.x[k][v.rows[i]], v.part[k][i]);
    }
    return form;
  };
  const auto finish = SPARSEC_LAMBDA(std::size_t k, double form) {
    if (!v.form.empty()) v.form[k] += form;
  };
  reduce<double>(backend, v.y.count(), v.rows.size(), add, finish);
}

#define SPARSEC_INSTANTIATE(T) \
  template struct PackRows<T>; \
  template struct AddRows<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
