#pragma once

#include <map>

#include "runtime/opencl/allocations.hpp"

namespace sparsec::opencl {

using kernels::opencl::Arguments;
using kernels::opencl::Function;

/// The kernels that have been launched so far. Each is compiled on its own when it is first needed,
/// so a run pays for those that it uses. Drivers keep what they compile for later runs.
class Programs {
 public:
  Programs(const Context& context, const Allocations& allocations)
      : context_(&context), allocations_(&allocations) {}

  /// The function's kernel, with its arguments set.
  cl_kernel prepare(const Function& function, const Arguments& arguments);

  bool has_compiled(const Function& function) const { return kernels_.contains(function); }

 private:
  Owner<cl_program> compile(const Function& function, const Arguments& arguments) const;

  const Context* context_;
  const Allocations* allocations_;
  std::map<Function, Owner<cl_kernel>> kernels_;
};

}  // namespace sparsec::opencl
