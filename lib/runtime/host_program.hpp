// What the library must know of the GPU and the memory of the program that calls it.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace sparsec {

/// The GPU that this thread has worked on last, if any. Asking does not start one.
std::optional<std::size_t> current_gpu();

/// Either side may be a GPU's memory. The copy then follows all work that the GPU was given before,
/// and is complete on return.
void copy_across_memories(std::span<const std::byte> from, void* to);

}  // namespace sparsec
