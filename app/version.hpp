#pragma once

#include <string>

namespace sparsec {

/// The version and the commit, and in a second line the back ends of this build.
std::string describe_build();

}  // namespace sparsec
