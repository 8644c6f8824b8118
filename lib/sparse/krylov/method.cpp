#include "sparse/krylov/method.hpp"

#include <array>

#include "core/names.hpp"
#include "core/text.hpp"
#include "sparse/krylov/bicgstab.hpp"
#include "sparse/krylov/cg.hpp"
#include "sparse/krylov/gmres.hpp"
#include "sparse/krylov/minres.hpp"
#include "sparse/krylov/refinement.hpp"

namespace sparsec {
namespace {

template <class T>
struct MethodKind {
  std::string_view name;
  std::unique_ptr<Method<T>> (*make)(const MethodInputs<T>&);
};

template <template <class> class Made, class T>
std::unique_ptr<Method<T>> method_from(const MethodInputs<T>& inputs) {
  return std::make_unique<Made<T>>(inputs);
}

template <class T>
constexpr auto method_kinds = std::to_array<MethodKind<T>>({
    {"cg", method_from<ConjugateGradient, T>},
    {"minres", method_from<Minres, T>},
    {"bicgstab", method_from<Bicgstab, T>},
    {"gmres", method_from<Gmres, T>},
    {"direct", method_from<Refinement, T>},  // of an exact solve
});

}  // namespace

std::vector<std::string_view> method_names() { return names_in(method_kinds<double>); }

template <class T>
std::unique_ptr<Method<T>> make_method(std::string_view name, const MethodInputs<T>& inputs) {
  for (const MethodKind<T>& kind : method_kinds<T>) {
    if (kind.name == name) return kind.make(inputs);
  }
  throw input_error("there is no method {}", in_quotes(name));
}

#define SPARSEC_INSTANTIATE(T) \
  template std::unique_ptr<Method<T>> make_method(std::string_view, const MethodInputs<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
