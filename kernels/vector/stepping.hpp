// What a sequence of solves does to its vectors between one solve and the next.
#pragma once

#include "kernels/vector/views.hpp"

namespace sparsec::kernels {

/// y[k] = factors[k] diag(weights) x[k], rounded once, where y may be x. No weights means the
/// identity. A factor of 0 gives zeros, whatever x holds.
template <class T>
struct Rescale {
  static constexpr const char* name = "rescale";

  struct Views {
    In<WideOf<T>> factors;
    In<double> weights;
    VectorsIn<T> x;
    VectorsOut<T> y;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// u += dt rate. What rounding drops is carried to the next call (Kahan 1965), so that steps below
/// the last digit of u still add up.
template <class T>
struct Accumulate {
  static constexpr const char* name = "accumulate";
  double dt;

  struct Views {
    VectorsIn<T> rate;
    VectorsOut<T> u;
    VectorsOut<T> carry;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

}  // namespace sparsec::kernels
