#include "sparse/preconditioners/preconditioner.hpp"

#include "core/text.hpp"
#include "sparse/amg/multigrid.hpp"
#include "sparse/preconditioners/incomplete_lu.hpp"
#include "sparse/preconditioners/jacobi.hpp"
#include "sparse/preconditioners/point_block_jacobi.hpp"

namespace sparsec {

template <class T>
std::unique_ptr<Preconditioner<T>> make_preconditioner(std::string_view name,
                                                       const PreconditionerInputs<T>& inputs) {
  if (name == "none") return std::make_unique<Jacobi<T>>(inputs.queue);
  if (name == "jacobi") return std::make_unique<Jacobi<T>>(inputs);
  if (name == "point-block-jacobi") return std::make_unique<PointBlockJacobi<T>>(inputs);
  if (name == "ilu0") return make_incomplete_lu(inputs);
  if (name == "amg") return make_multigrid(inputs);
  throw input_error("there is no preconditioner {}", in_quotes(name));
}

#define SPARSEC_INSTANTIATE(T)                                                      \
  template std::unique_ptr<Preconditioner<T>> make_preconditioner(std::string_view, \
                                                                  const PreconditionerInputs<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
