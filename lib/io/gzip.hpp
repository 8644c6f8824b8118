#pragma once

#include <string>
#include <string_view>

#include "io/input.hpp"

namespace sparsec {

/// What `input` holds if it is compressed with gzip, in one member or many; else `input` itself.
/// Reaching a byte for the first time means unpacking all before it, none of which is kept.
/// Data that is large and packed beyond reason is refused.
SharedInput unpacked(SharedInput input);

bool ends_in_gz(const Path& path);

/// One gzip member. Members that follow each other are one gzip file.
std::string gzip(std::string_view bytes);

}  // namespace sparsec
