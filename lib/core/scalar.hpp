// The scalar types of sparse code, and what it may assume of them.
#pragma once

#include <cmath>
#include <concepts>
#include <type_traits>

#include "core/portable.hpp"

namespace sparsec {

enum class Precision { float32, float64 };

/// Laid out like std::complex<double>, which GPU code cannot use and whose product is slow.
struct alignas(16) Complex {
  double re;
  double im;

  Complex() = default;
  SPARSEC_PORTABLE constexpr Complex(double real, double imaginary = 0) : re(real), im(imaginary) {}

  friend SPARSEC_PORTABLE bool operator==(Complex a, Complex b) {
    return a.re == b.re && a.im == b.im;
  }
};

SPARSEC_PORTABLE Complex operator-(Complex a) { return {-a.re, -a.im}; }
SPARSEC_PORTABLE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
SPARSEC_PORTABLE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
SPARSEC_PORTABLE Complex operator*(double a, Complex b) { return {a * b.re, a * b.im}; }
SPARSEC_PORTABLE Complex operator*(Complex a, double b) { return b * a; }
SPARSEC_PORTABLE Complex operator/(Complex a, double b) { return {a.re / b, a.im / b}; }

SPARSEC_PORTABLE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// The divisor is brought near 1 first, so that its square neither overflows nor vanishes.
SPARSEC_PORTABLE Complex operator/(Complex a, Complex b) {
  const double size = std::fabs(b.re) + std::fabs(b.im);
  const Complex unit{b.re / size, -b.im / size};
  return a / size * unit / (unit.re * unit.re + unit.im * unit.im);
}

SPARSEC_PORTABLE Complex& operator+=(Complex& a, Complex b) { return a = a + b; }
SPARSEC_PORTABLE Complex& operator-=(Complex& a, Complex b) { return a = a - b; }
SPARSEC_PORTABLE Complex& operator*=(Complex& a, Complex b) { return a = a * b; }
SPARSEC_PORTABLE Complex& operator*=(Complex& a, double b) { return a = a * b; }

/// Expands `instantiate(T)` for each scalar type.
#define SPARSEC_FOR_EACH_SCALAR(instantiate) \
  instantiate(float) instantiate(double) instantiate(::sparsec::Complex)

template <class T>
constexpr bool is_complex = std::same_as<T, Complex>;

/// The type of a scalar's magnitude.
template <class T>
using RealOf = std::conditional_t<is_complex<T>, double, T>;

/// The type of long sums, in which floats keep their digits and their range.
template <class T>
using WideOf = std::conditional_t<is_complex<T>, Complex, double>;

template <std::floating_point T>
SPARSEC_PORTABLE T conjugate(T a) {
  return a;
}
SPARSEC_PORTABLE Complex conjugate(Complex a) { return {a.re, -a.im}; }

template <std::floating_point T>
SPARSEC_PORTABLE T magnitude(T a) {
  return std::fabs(a);
}
SPARSEC_PORTABLE double magnitude(Complex a) { return std::hypot(a.re, a.im); }

template <std::floating_point T>
SPARSEC_PORTABLE bool is_finite(T a) {
  return std::isfinite(a);
}
SPARSEC_PORTABLE bool is_finite(Complex a) { return is_finite(a.re) && is_finite(a.im); }

SPARSEC_PORTABLE double real_part(double a) { return a; }
SPARSEC_PORTABLE double real_part(Complex a) { return a.re; }
SPARSEC_PORTABLE double imaginary_part(double /*a*/) { return 0; }
SPARSEC_PORTABLE double imaginary_part(Complex a) { return a.im; }

/// conj(a) b
SPARSEC_PORTABLE double inner_product(double a, double b) { return a * b; }
SPARSEC_PORTABLE Complex inner_product(Complex a, Complex b) { return conjugate(a) * b; }

/// Re(conj(a) b)
SPARSEC_PORTABLE double real_product(double a, double b) { return a * b; }
SPARSEC_PORTABLE double real_product(Complex a, Complex b) { return a.re * b.re + a.im * b.im; }

template <class T>
SPARSEC_PORTABLE double squared_magnitude(T a) {
  return real_product(a, a);
}

}  // namespace sparsec
