#include "sparse/preconditioners/preconditioner.hpp"

#include <array>

#include "core/names.hpp"
#include "core/text.hpp"
#include "sparse/amg/multigrid.hpp"
#include "sparse/preconditioners/incomplete_lu.hpp"
#include "sparse/preconditioners/jacobi.hpp"
#include "sparse/preconditioners/point_block_jacobi.hpp"

namespace sparsec {
namespace {

template <class T>
struct PreconditionerKind {
  std::string_view name;
  std::unique_ptr<Preconditioner<T>> (*make)(const PreconditionerInputs<T>&);
};

template <class Made, class T>
std::unique_ptr<Preconditioner<T>> make_from_inputs(const PreconditionerInputs<T>& inputs) {
  return std::make_unique<Made>(inputs);
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_identity(const PreconditionerInputs<T>& inputs) {
  return std::make_unique<Jacobi<T>>(inputs.queue);
}

template <class T>
constexpr auto preconditioner_kinds = std::to_array<PreconditionerKind<T>>({
    {"none", make_identity<T>},
    {"jacobi", make_from_inputs<Jacobi<T>, T>},
    {"point-block-jacobi", make_from_inputs<PointBlockJacobi<T>, T>},
    {"ilu0", make_incomplete_lu<T>},
    {"amg", make_multigrid<T>},
});

}  // namespace

std::vector<std::string_view> preconditioner_names() {
  return names_in(preconditioner_kinds<double>);
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_preconditioner(std::string_view name,
                                                       const PreconditionerInputs<T>& inputs) {
  for (const PreconditionerKind<T>& kind : preconditioner_kinds<T>) {
    if (kind.name == name) return kind.make(inputs);
  }
  throw input_error("there is no preconditioner {}", in_quotes(name));
}

#define SPARSEC_INSTANTIATE(T)                                                      \
  template std::unique_ptr<Preconditioner<T>> make_preconditioner(std::string_view, \
                                                                  const PreconditionerInputs<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
