#include "kernels/primitives/elements.hpp"

#include <algorithm>
#include <cstring>

#include "core/scalar.hpp"
#include "kernels/gravity/body.hpp"
#include "kernels/primitives/loops.hpp"
#include "kernels/primitives/search.hpp"

namespace sparsec::kernels {

#ifdef __CUDACC__

void clear_bytes(const Cuda& cuda, Out<std::byte> target) {
  if (!target.empty()) cudaMemsetAsync(target.data(), 0, target.size(), cuda.stream);
}

void copy_bytes(const Cuda& cuda, In<std::byte> source, Out<std::byte> target) {
  if (target.empty()) return;
  cudaMemcpyAsync(target.data(), source.data(), target.size(), cudaMemcpyDeviceToDevice,
                  cuda.stream);
}

#else

namespace {

template <class Body>
void for_each_stretch(const Cpu& cpu, std::size_t bytes, const Body& body) {
  constexpr std::size_t stretch = share_length * sizeof(double);
  if (bytes == 0) return;
  for_each_piece(cpu, divide_up(bytes, stretch), [&](std::size_t piece) {
    body(piece * stretch, std::min(stretch, bytes - piece * stretch));
  });
}

}  // namespace

void clear_bytes(const Cpu& cpu, Out<std::byte> target) {
  for_each_stretch(cpu, target.size(), [&](std::size_t first, std::size_t length) {
    std::memset(&target[first], 0, length);
  });
}

void copy_bytes(const Cpu& cpu, In<std::byte> source, Out<std::byte> target) {
  for_each_stretch(cpu, target.size(), [&](std::size_t first, std::size_t length) {
    std::memcpy(&target[first], &source[first], length);
  });
}

#endif

template <class T>
void Gather<T>::run(const Backend& backend, Views v) const {
  const auto one = SPARSEC_LAMBDA(std::size_t i) { v.target[i] = v.source[v.indices[i]]; };
  const auto part = SPARSEC_LAMBDA(std::size_t i) {
    v.target[i] = v.source[std::size_t{v.indices[i / width]} * width + i % width];
  };
  width == 1 ? for_each(backend, v.indices.size(), one)
             : for_each(backend, v.indices.size() * width, part);
}

void FindStarts::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.starts.size(),
      SPARSEC_LAMBDA(std::uint64_t k) { v.starts[k] = count_below(v.keys, k); });
}

void ListFlagged::run(const Backend& backend, Views v) const {
  for_each(
      backend, v.flags.size(), SPARSEC_LAMBDA(std::size_t i) {
        if (v.flags[i] != 0) v.indices[v.offsets[i]] = static_cast<LocalIndex>(i);
      });
}

template struct Gather<float>;
template struct Gather<double>;
template struct Gather<Complex>;
template struct Gather<GlobalIndex>;
template struct Gather<std::uint64_t>;
template struct Gather<LocalIndex>;
template struct Gather<Vec3>;
template struct Gather<Body>;
template struct Gather<Field>;
template struct Gather<Label>;

}  // namespace sparsec::kernels
