// Valid HDF5 files from any text, so that a fuzzer varies what a file holds and not its encoding.
// A line gives a path, a type, a shape and values, which repeat to fill the shape:
//
//   /PartType1/Coordinates f8 2x3 0 0.5 1
//   /Header@Time >f4 - 1.5
//
// After an @ stands the name of an attribute, in which ~ is a space. The shape - is a scalar, and
// "null" has no elements. The types are NumPy's i1 to i8, u1 to u8, f4, f8 and f16, big-endian
// after a >; "c:r:i" for a compound with these members; "s" and "v" for strings of fixed and
// variable length; "bool" and "opaque". "link" makes a soft link to the path in place of the shape.
// A large data set, or one with no values, is left unwritten. A line that makes no sense is passed
// over.
#pragma once

#include <string_view>

#include "io/files.hpp"

namespace sparsec::fuzz {

/// From one rank. Returns false if a data set has a size that would be slow to read.
bool write_recipe(const Path& path, std::string_view recipe);

}  // namespace sparsec::fuzz
