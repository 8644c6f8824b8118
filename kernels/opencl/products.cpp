#include "kernels/opencl/loops.hpp"
#include "kernels/sparse/csr.hpp"
#include "kernels/sparse/slices.hpp"

namespace sparsec::kernels {

using opencl::Arguments;
using opencl::Local;
using opencl::record;
using opencl::totals;
using opencl::typed;

namespace {

static_assert(slice_rows == 32, "as slices.cl has it");
static_assert(group_rows <= opencl::Traits::smallest_group);

template <class T, class Matrix>
void multiply_slices(const OpenCl& device, opencl::Constant format, const Matrix& matrix,
                     const Operands<T>& v) {
  const opencl::Constant several{"SEVERAL", v.x.count() > 1 ? 1U : 0U};
  reduce(device, typed<T>("slices.cl", "multiply_slices", {several, format}), {v.y.length()},
         Arguments(matrix, v.halts, v.x, v.y), totals(v.form));
}

template <class T>
opencl::Function csr_function(std::string_view name, unsigned teams) {
  auto function =
      typed<T>("csr.cl", name, {{{"TEAM", group_rows}, {"TEAM_ENTRIES", group_entries}}});
  function.group = teams * group_rows;
  return function;
}

}  // namespace

template <class T>
void multiply(const OpenCl& device, const DiaView<T>& a, const Operands<T>& v) {
  multiply_slices(device, {}, record("Matrix", a.diagonals, a.diagonals.size(), a.values), v);
}

template <class T>
void multiply(const OpenCl& device, const SellView<T>& a, const Operands<T>& v) {
  multiply_slices(
      device, {"SELL_WINDOW", sell_window},
      record("Matrix", a.rows, a.starts, a.high_starts, a.bases, a.low, a.high, a.values), v);
}

template <class T>
void multiply(const OpenCl& device, const CsrView<T>& a, const Operands<T>& v) {
  const std::size_t count = v.x.count();
  const std::size_t pitch = a.long_rows.empty() ? 0 : a.groups.size();
  const VectorsOut<T> carries{device.scratch->take<T>(pitch * count), {pitch, count}};

  // The products of four teams fit into the 32 KiB of local memory that every device has.
  const auto function = csr_function<T>("multiply_groups", 4);
  const std::size_t items = group_of(device, function);
  const std::size_t groups = a.groups.size() - 1;
  reduce(device, function, {groups * group_rows},
         Arguments(
             record("Matrix", a.pattern.row_starts, a.pattern.columns, a.values, a.groups, groups),
             v.halts, v.x, v.y, carries, Local<T>{items / group_rows * group_entries},
             Local<T>{items}),
         totals(v.form));
  launch(device, csr_function<T>("add_carries", 1), {a.long_rows.size(), count},
         Arguments(a.long_rows, v.halts, carries, v.y, Local<T>{group_rows}));
}

#define SPARSEC_INSTANTIATE(T)                                                  \
  template void multiply(const OpenCl&, const CsrView<T>&, const Operands<T>&); \
  template void multiply(const OpenCl&, const DiaView<T>&, const Operands<T>&); \
  template void multiply(const OpenCl&, const SellView<T>&, const Operands<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
