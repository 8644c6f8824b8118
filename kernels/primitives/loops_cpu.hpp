// The loops of loops.hpp on the CPU.
#pragma once

#include <omp.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <exception>
#include <ranges>

#include "core/sizes.hpp"
#include "kernels/context.hpp"

namespace sparsec::kernels {

/// A run of consecutive indices.
class Share : public std::ranges::iota_view<std::size_t, std::size_t> {
 public:
  using iota_view::iota_view;

  bool leads() const { return *begin() == 0; }
};

/// The indices are tested 64 at a time, so that no branch hangs on a single test.
template <class Test, class Body>
void for_each_where(Share share, const Test& test, const Body& body) {
  for (std::size_t first = *share.begin(); first < *share.end(); first += 64) {
    const std::size_t count = std::min<std::size_t>(64, *share.end() - first);
    std::uint8_t results[64]{};
#pragma omp simd
    for (std::size_t k = 0; k < count; ++k) results[k] = test(first + k) ? 1 : 0;
    std::uint64_t passed = 0;
    for (unsigned k = 0; k < 64; k += 8) {
      std::uint64_t eight = 0;
      std::memcpy(&eight, results + k, 8);
      passed |= eight * 0x0102040810204080 >> 56U << k;  // gathers the bytes' lowest bits
    }
    for (; passed != 0; passed &= passed - 1) body(first + std::countr_zero(passed));
  }
}

/// Carries an exception, such as a lack of memory, out of a parallel loop, where it would end the
/// process.
class LoopFailure {
 public:
  template <class Work>
  void guard(const Work& work) try {
    work();
  } catch (...) {
#pragma omp critical(sparsec_loop_failure)
    error_ = std::current_exception();
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::exception_ptr error_;
};

/// Large enough to hide the cost of a call, small enough to spread evenly over threads.
constexpr std::size_t share_length = 2048;

/// Calls body(piece) for every piece below `pieces`. A thread always gets the same pieces, so it
/// finds them in its own cache and memory.
template <class Body>
void for_each_piece(const Cpu& cpu, std::size_t pieces, const Body& body) {
  const auto work = [&](std::size_t piece) {
    body(piece);
    if (cpu.poll && piece % 8 == 0 && omp_get_thread_num() == 0) cpu.poll();
  };
  if (pieces == 1 || cpu.threads == 1) {
    for (std::size_t piece = 0; piece < pieces; ++piece) work(piece);
    return;
  }
  LoopFailure failure;
#pragma omp parallel for schedule(static) num_threads(cpu.threads)
  for (std::size_t piece = 0; piece < pieces; ++piece) failure.guard([&] { work(piece); });
  failure.rethrow();
}

/// Calls body(share) for short runs of the indices below `count`, whose costs may differ widely.
template <class Body>
void for_each_uneven(const Cpu& cpu, std::size_t count, const Body& body) {
  constexpr std::size_t run = 32;
  LoopFailure failure;
#pragma omp parallel for schedule(dynamic) num_threads(cpu.threads) if (count > run)
  for (std::size_t first = 0; first < count; first += run) {
    failure.guard([&] {
      body(Share(first, std::min(first + run, count)));
      if (cpu.poll && omp_get_thread_num() == 0) cpu.poll();
    });
  }
  failure.rethrow();
}

template <class Body>
void for_each_heavy(const Cpu& cpu, std::size_t count, const Body& body) {
  for_each_uneven(cpu, count, [&](Share share) {
    for (const std::size_t i : share) body(i);
  });
}

inline std::size_t share_count(std::size_t count) {
  return std::max<std::size_t>(1, divide_up(count, share_length));
}

inline Share nth_share(std::size_t piece, std::size_t count) {
  return {piece * share_length, std::min(count, (piece + 1) * share_length)};
}

template <class Body>
void for_each_share(const Cpu& cpu, std::size_t count, const Body& body) {
  for_each_piece(cpu, share_count(count),
                 [&](std::size_t piece) { body(nth_share(piece, count)); });
}

template <class Body>
void for_each(const Cpu& cpu, std::size_t count, const Body& body) {
  for_each_share(cpu, count, [&](Share share) {
    const Body local = body;  // a copy that no store can alias, so the loop vectorises
    for (const std::size_t i : share) local(i);
  });
}

/// All vectors of a share are done together, so that what they have in common stays in the cache.
template <class Body>
void for_each_share(const Cpu& cpu, std::size_t vectors, std::size_t count, const Body& body) {
  for_each_share(cpu, count, [&](Share share) {
    for (std::size_t k = 0; k < vectors; ++k) body(k, share);
  });
}

template <class Value, class Body, class Finish>
void reduce(const Cpu& cpu, std::size_t vectors, std::size_t count, const Body& body,
            const Finish& finish) {
  const std::size_t pieces = share_count(count);
  const auto partials = cpu.scratch->take<Value>(vectors * pieces);
  for_each_piece(cpu, pieces, [&](std::size_t piece) {
    for (std::size_t k = 0; k < vectors; ++k) {
      partials[k * pieces + piece] = body(k, nth_share(piece, count));
    }
  });
  for (std::size_t k = 0; k < vectors; ++k) {
    Value total{};
    for (const Value& partial : partials.subspan(k * pieces, pieces)) total = total + partial;
    finish(k, total);
  }
}

template <class Value, class Body, class Finish>
void reduce(const Cpu& cpu, std::size_t count, const Body& body, const Finish& finish) {
  reduce<Value>(
      cpu, 1, count, [&](std::size_t /*k*/, Share share) { return body(share); },
      [&](std::size_t /*k*/, const Value& total) { finish(total); });
}

}  // namespace sparsec::kernels
