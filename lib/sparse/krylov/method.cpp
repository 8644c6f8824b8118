#include "sparse/krylov/method.hpp"

#include "core/text.hpp"
#include "sparse/krylov/bicgstab.hpp"
#include "sparse/krylov/cg.hpp"
#include "sparse/krylov/gmres.hpp"
#include "sparse/krylov/minres.hpp"
#include "sparse/krylov/refinement.hpp"

namespace sparsec {

template <class T>
std::unique_ptr<Method<T>> make_method(std::string_view name, const MethodInputs<T>& inputs) {
  if (name == "cg") return std::make_unique<ConjugateGradient<T>>(inputs);
  if (name == "minres") return std::make_unique<Minres<T>>(inputs);
  if (name == "bicgstab") return std::make_unique<Bicgstab<T>>(inputs);
  if (name == "gmres") return std::make_unique<Gmres<T>>(inputs);
  if (name == "direct") return std::make_unique<Refinement<T>>(inputs);
  throw input_error("there is no method {}", in_quotes(name));
}

#define SPARSEC_INSTANTIATE(T) \
  template std::unique_ptr<Method<T>> make_method(std::string_view, const MethodInputs<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
