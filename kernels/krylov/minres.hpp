// The vector work of MINRES, in the notation of Elman, Silvester and Wathen (2005). The Lanczos
// vectors v and z = M^-1 v are not divided by their norm, gamma.
#pragma once

#include "kernels/krylov/progress.hpp"

namespace sparsec::kernels {

struct MinresState {
  double gamma;
  double eta;  ///< its size is that of the residual, in the norm of M^-1
  double gamma_before = 1;
  double cosine = 1;
  double cosine_before = 1;
  double sine = 0;
  double sine_before = 0;
};

/// The scalars of an iteration, one of each per right-hand side.
struct MinresScalars {
  Halts halts;
  In<MinresState> states;
  In<double> forms;  ///< z^H A z
};

/// Moves v on, given q = A z. Leaves q = M^-1 v and squares = v^H q, for a diagonal M.
template <class T>
struct MinresLanczos {
  static constexpr const char* name = "MINRES Lanczos";

  struct Views {
    MinresScalars scalars;
    In<T> inverse_diagonal;
    VectorsOut<T> q;
    VectorsOut<T> v;
    VectorsOut<T> v_before;
    Out<double> squares;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

/// Moves the directions w on, steps x along the new one, and sets z = q.
template <class T>
struct MinresUpdate {
  static constexpr const char* name = "MINRES update";

  struct Views {
    MinresScalars scalars;
    In<double> squares;
    VectorsIn<T> q;
    VectorsOut<T> z;
    VectorsOut<T> w;
    VectorsOut<T> w_before;
    VectorsOut<T> x;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

struct MinresClose {
  static constexpr const char* name = "MINRES close";

  struct Views {
    In<double> forms;
    In<double> squares;
    Out<MinresState> states;
    ProgressView progress;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

}  // namespace sparsec::kernels
