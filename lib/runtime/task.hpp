#pragma once

#include <span>
#include <utility>

#include "kernels/context.hpp"
#include "runtime/buffer.hpp"

namespace sparsec {

/// A kernel together with its buffers, as the workers see it.
class Task {
 public:
  virtual ~Task() = default;

  virtual const char* name() const = 0;
  virtual std::span<const Access> accesses() const = 0;
  virtual bool has_cuda_body() const = 0;
  virtual void run(const kernels::Cpu& cpu) const = 0;
  virtual void run(const kernels::Cuda& cuda) const = 0;
};

template <class Kernel, class... Marks>
class KernelTask final : public Task {
 public:
  explicit KernelTask(Kernel kernel, const Marks&... marks)
      : kernel_(std::move(kernel)), marks_(group<Views>(marks...)), accesses_(marks_.accesses()) {}

  const char* name() const override { return Kernel::name; }
  std::span<const Access> accesses() const override { return accesses_; }
  bool has_cuda_body() const override { return runs_on_cuda; }

  void run(const kernels::Cpu& cpu) const override { kernel_.run(cpu, marks_.view(Memory::host)); }

  void run([[maybe_unused]] const kernels::Cuda& cuda) const override {
    if constexpr (runs_on_cuda) kernel_.run(cuda, marks_.view(Memory::device));
  }

 private:
  using Views = typename Kernel::Views;
  using Group = MarkGroup<Views, Marks...>;

  static constexpr bool runs_on_cuda =
      built_with_cuda &&
      requires(const Kernel& kernel, const kernels::Cuda& cuda, Views v) { kernel.run(cuda, v); };

  Kernel kernel_;
  Group marks_;
  decltype(std::declval<Group>().accesses()) accesses_;
};

}  // namespace sparsec
