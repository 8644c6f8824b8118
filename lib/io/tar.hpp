#pragma once

#include <string_view>
#include <vector>

#include "io/input.hpp"

namespace sparsec {

struct TarMember {
  Path path;
  SharedInput contents;
};

/// Told by the first 512 bytes.
bool is_tar(std::string_view head);

/// The plain files in a POSIX or GNU tar archive.
std::vector<TarMember> list_tar(const SharedInput& archive);

}  // namespace sparsec
