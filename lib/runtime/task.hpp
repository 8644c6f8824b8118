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
  virtual bool has_body(Worker worker) const = 0;
  virtual void run(const kernels::Cpu& cpu) const = 0;
  virtual void run(const kernels::Cuda& cuda) const = 0;
  virtual void run(const kernels::OpenCl& opencl) const = 0;
};

template <class Kernel, class Context>
concept HasBody = requires(const Kernel& kernel, const Context& context,
                           typename Kernel::Views views) { kernel.run(context, views); };

template <class Kernel, class... Marks>
class KernelTask final : public Task {
 public:
  explicit KernelTask(Kernel kernel, const Marks&... marks)
      : kernel_(std::move(kernel)), marks_(group<Views>(marks...)), accesses_(marks_.accesses()) {}

  const char* name() const override { return Kernel::name; }
  std::span<const Access> accesses() const override { return accesses_; }

  bool has_body(Worker worker) const override {
    return worker == Worker::cpu || (worker == Worker::cuda ? runs_on_cuda : runs_on_opencl);
  }

  void run(const kernels::Cpu& cpu) const override { kernel_.run(cpu, marks_.view(Memory::host)); }

  void run([[maybe_unused]] const kernels::Cuda& cuda) const override {
    if constexpr (runs_on_cuda) kernel_.run(cuda, marks_.view(Memory::device));
  }

  void run([[maybe_unused]] const kernels::OpenCl& opencl) const override {
    if constexpr (runs_on_opencl) kernel_.run(opencl, marks_.view(Memory::device));
  }

 private:
  using Views = typename Kernel::Views;
  using Group = MarkGroup<Views, Marks...>;

  static constexpr bool runs_on_cuda = built_with_cuda && HasBody<Kernel, kernels::Cuda>;
  static constexpr bool runs_on_opencl = built_with_opencl && HasBody<Kernel, kernels::OpenCl>;

  Kernel kernel_;
  Group marks_;
  decltype(std::declval<Group>().accesses()) accesses_;
};

}  // namespace sparsec
