#include "kernels/sparse/halo_rows.hpp"

#include "core/scalar.hpp"
#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {

template <class T>
void AddHaloProduct<T>::run(const Backend& backend, Views v) const {
  const auto add_rows = SPARSEC_LAMBDA(Share share) {
    const HaloRowsView<T>& a = v.matrix;
    double form = 0;
    if (v.halted[0] != 0) return form;
    for (const std::size_t i : share) {
      T sum{};
      for (LocalIndex entry = a.row_starts[i]; entry < a.row_starts[i + 1]; ++entry) {
        sum += a.values[entry] * v.halo[a.columns[entry]];
      }
      v.y[a.rows[i]] += sum;
      form += real_product(v.x[a.rows[i]], sum);
    }
    return form;
  };
  reduce<double>(
      backend, v.matrix.rows.size(), add_rows, SPARSEC_LAMBDA(double form) { v.form[0] += form; });
}

template struct AddHaloProduct<float>;
template struct AddHaloProduct<double>;

}  // namespace sparsec::kernels
