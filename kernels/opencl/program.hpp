// The text that a device's compiler is given.
#pragma once

#include <string>
#include <string_view>

#include "kernels/opencl/context.hpp"

namespace sparsec::kernels::opencl {

/// The function's file, with what that includes, and a kernel called `kernel_name(function)`. The
/// kernel takes the arguments in order, and each array as an allocation and an offset in bytes.
std::string program_text(const Function& function, const Arguments& arguments,
                         const Traits& traits);

std::string kernel_name(const Function& function);

/// A .cl file of this folder, which the build has put into the program; empty if there is none.
std::string_view embedded_file(std::string_view name);

}  // namespace sparsec::kernels::opencl
