// Linear algebra on vectors. Each kernel does all the vectors of its arguments in one launch, and
// its sums cover this rank only.
#pragma once

#include "kernels/vector/views.hpp"

namespace sparsec::kernels {

/// z = alpha x + beta y, where z may be x or y. With beta = 0, y is not read.
template <class T>
struct Axpby {
  static constexpr const char* name = "axpby";
  T alpha;
  T beta;

  struct Views {
    VectorsIn<T> x;
    VectorsIn<T> y;
    VectorsOut<T> z;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// y = diag(factors) x, where y may be x. No factors means the identity.
template <class T>
struct ScaleRows {
  static constexpr const char* name = "scale rows";

  struct Views {
    Halts halts;
    In<T> factors;
    VectorsIn<T> x;
    VectorsOut<T> y;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// sums[k] = x[k]^H y[k]
template <class T>
struct Dot {
  static constexpr const char* name = "dot";

  struct Views {
    Halts halts;
    VectorsIn<T> x;
    VectorsIn<T> y;
    Out<WideOf<T>> sums;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// sums[k] = Re(x[k]^H y[k])
template <class T>
struct RealDot {
  static constexpr const char* name = "real dot";

  struct Views {
    Halts halts;
    VectorsIn<T> x;
    VectorsIn<T> y;
    Out<double> sums;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// A sum of squares that neither overflows nor vanishes: very small and very large numbers are
/// summed apart, in units of their own (Blue 1978).
struct SafeSquares {
  double small;
  double medium;
  double large;

  static constexpr double limit = 0x1p450;
  static constexpr double unit = 0x1p600;

  SPARSEC_PORTABLE void add(double number) {
    const double size = std::fabs(number);
    if (size > limit) {
      large += squared_magnitude(size / unit);
    } else if (size < 1 / limit) {
      small += squared_magnitude(size * unit);
    } else {
      medium += size * size;
    }
  }

  double root() const {
    return std::hypot(std::hypot(std::sqrt(small) / unit, std::sqrt(medium)),
                      std::sqrt(large) * unit);
  }

  friend SPARSEC_PORTABLE SafeSquares operator+(const SafeSquares& a, const SafeSquares& b) {
    return {a.small + b.small, a.medium + b.medium, a.large + b.large};
  }
};

/// sums[k] = |diag(weights) x[k]|^2. No weights means the identity.
template <class T>
struct SumSquares {
  static constexpr const char* name = "sum of squares";

  struct Views {
    In<double> weights;
    VectorsIn<T> x;
    Out<SafeSquares> sums;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

}  // namespace sparsec::kernels
