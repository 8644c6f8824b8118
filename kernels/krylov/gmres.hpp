// The vector work of flexible GMRES (Saad 1993). A step reads the basis twice. In the basis and the
// directions, vector j of right-hand side k has the number j * count + k.
#pragma once

#include "kernels/krylov/arnoldi.hpp"

namespace sparsec::kernels {

/// The projected problems of all right-hand sides.
template <class T>
struct GmresState {
  std::size_t restart;
  Out<std::int64_t> steps;  ///< done in this cycle
  Out<WideOf<T>> dense;

  SPARSEC_PORTABLE std::size_t tiles() const { return divide_up(restart, basis_tile); }
  SPARSEC_PORTABLE Arnoldi<WideOf<T>> operator[](std::size_t k) const {
    return {&dense[k * Arnoldi<WideOf<T>>::size(restart)], restart};
  }
};

/// v = w / sqrt(squares), which joins the basis if there is room.
template <class T>
struct GmresExtend {
  static constexpr const char* name = "GMRES extend";
  int unclosed_steps;  ///< 1 within an iteration, 0 at a start

  struct Views {
    Halts halts;
    In<std::int64_t> steps;
    In<double> squares;
    VectorsIn<T> w;
    VectorsOut<T> v;
    VectorsOut<T> basis;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// The products of the basis with w and with v.
template <class T>
struct GmresProject {
  static constexpr const char* name = "GMRES project";

  struct Views {
    Halts halts;
    In<std::int64_t> steps;
    VectorsIn<T> basis;
    VectorsIn<T> v;
    VectorsIn<T> w;
    Out<TileProducts<WideOf<T>>> products;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// Makes w orthogonal to the basis, and sums its squares. z joins the directions.
template <class T>
struct GmresSubtract {
  static constexpr const char* name = "GMRES subtract";

  struct Views {
    Halts halts;
    In<TileProducts<WideOf<T>>> products;
    GmresState<T> state;
    VectorsIn<T> basis;
    VectorsIn<T> z;
    VectorsOut<T> directions;
    VectorsOut<T> w;
    Out<double> squares;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

template <class T>
struct GmresClose {
  static constexpr const char* name = "GMRES close";

  struct Views {
    In<double> squares;
    GmresState<T> state;
    ProgressView progress;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// Adds to x the combination of the directions that leaves the least residual.
template <class T>
struct GmresIterate {
  static constexpr const char* name = "GMRES iterate";

  struct Views {
    GmresState<T> state;
    VectorsIn<T> directions;
    VectorsOut<T> x;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

}  // namespace sparsec::kernels
