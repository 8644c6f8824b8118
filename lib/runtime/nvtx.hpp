#pragma once

namespace sparsec {

/// Names its own lifetime for Nsight. With no tool attached, or no CUDA, it does nothing.
class NvtxRange {
 public:
  explicit NvtxRange(const char* name) { push(name); }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange() { pop(); }

 private:
  static void push(const char* name);
  static void pop();
};

}  // namespace sparsec
