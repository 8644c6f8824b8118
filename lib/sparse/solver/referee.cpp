#include "sparse/solver/referee.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>

#include "kernels/vector/stepping.hpp"
#include "sparse/solver/host_residuals.hpp"

namespace sparsec {
namespace {

constexpr GlobalIndex always_recounted_rows = 1000;

template <class T>
constexpr bool is_single = std::is_same_v<T, float>;

/// rows(i, k) *= factor(i, k), rounded once.
template <class T, class Factor>
void multiply_each(DenseRows<T>& rows, const Factor& factor) {
  for_each_row(rows.size(), [&](std::size_t i) {
    for (std::size_t k = 0; k < rows.width; ++k)
      rows(i, k) = static_cast<T>(factor(i, k) * rows(i, k));
  });
}

/// Whether the values were probably rounded on their way to T. Those that came exactly, as the
/// whole numbers of a stencil do, end in zeros.
template <class T>
bool was_rounded(const Communicator& comm, const MatrixRows<T>& matrix) {
  if constexpr (is_single<T>) {
    return comm.any(std::ranges::any_of(
        matrix.values, [](float value) { return std::bit_cast<std::uint32_t>(value) % 256 != 0; }));
  }
  return false;
}

}  // namespace

template <class T>
Referee<T>::Referee(const Communicator& comm, Queue& queue, Matrix<T>& matrix,
                    const MatrixRows<T>& rows, Scaling scaling, DenseRows<T> rhs,
                    Tolerance tolerance)
    : comm_(&comm),
      queue_(&queue),
      matrix_(&matrix),
      rows_(&rows),
      scaling_(std::move(scaling)),
      tolerance_(tolerance),
      // The entries' errors are of the size of the products', but alike in a stencil, where they
      // add up.
      noise_factor_(was_rounded(comm, rows) ? 3 : 1),
      best_x_(rhs.size(), rhs.width),
      best_(rhs.width) {
  std::vector<double> largest(rhs.width);
  std::vector<double> weights = std::move(scaling_.row_maxima);
  for (std::size_t i = 0; i < rhs.size(); ++i) {
    for (std::size_t k = 0; k < rhs.width; ++k) {
      // Never zero for a b that is not, so that an underflow here is caught below.
      const double least = rhs(i, k) == T{} ? 0 : std::numeric_limits<double>::denorm_min();
      largest[k] = std::max({largest[k], least, scaling_.of_row(i) * magnitude(rhs(i, k))});
    }
    weights[i] = 1 / (weights[i] * scaling_.of_row(i));
  }
  queue.assign(scaled_weights_, weights);
  queue.assign(plain_weights_,
               scaling_.rows | std::views::transform([](double factor) { return 1 / factor; }));

  comm.reduce_each(std::span(largest), std::ranges::max);
  choose_units(largest);
  multiply_each(rhs,
                [&](std::size_t i, std::size_t k) { return scaling_.of_row(i) / sides_[k].unit; });
  b_ = vectors_of(queue, rhs);
  set_targets();
  clear(queue, best_x_);
}

template <class T>
void Referee<T>::choose_units(std::span<const double> sizes) {
  sides_.clear();
  for (const double size : sizes) {
    sides_.push_back({std::isnormal(size) ? std::ldexp(1.0, std::ilogb(size)) : 1, size == 0, 1, 1,
                      tolerance_.relative});
  }
}

template <class T>
void Referee<T>::set_targets() {
  const std::vector<double> plain = norms(*comm_, *queue_, b_, plain_weights_);
  const std::vector<double> scaled = norms(*comm_, *queue_, b_, scaled_weights_);
  for (std::size_t k = 0; k < sides_.size(); ++k) {
    RightHandSide& side = sides_[k];
    if (side.is_zero) continue;
    if (!std::isnormal(plain[k]) || !std::isnormal(scaled[k])) {
      throw input_error(
          "the entries of A and b differ too much in size to take norms; rescale them");
    }
    side = {side.unit, false, plain[k], scaled[k],
            std::max(tolerance_.relative, tolerance_.absolute / side.unit / plain[k])};
  }
}

template <class T>
void Referee<T>::pose(const Vectors<T>& rhs, const Vectors<T>& guess, Vectors<T>& x) {
  if (!std::exchange(is_posed_, true)) {
    queue_->assign(row_factors_, scaling_.rows);
    queue_->assign(column_factors_, scaling_.columns);
    queue_->assign(inverse_column_factors_,
                   scaling_.columns | std::views::transform([](double c) { return 1 / c; }));
  }
  std::vector<double> sizes = norms(*comm_, *queue_, rhs, row_factors_);
  for (double& size : sizes) {
    if (!std::isfinite(size)) throw run_error("the right-hand side has overflowed");
    // What has decayed below the normal numbers has too few digits left to solve for.
    if (!std::isnormal(size)) size = 0;
  }
  choose_units(sizes);
  std::vector<WideOf<T>> factors;
  factors.reserve(sides_.size());
  for (const RightHandSide& side : sides_) factors.emplace_back(side.is_zero ? 0 : 1 / side.unit);
  rescale(factors, row_factors_, rhs, b_);
  set_targets();
  rescale(factors, inverse_column_factors_, guess, x);
  fit_to_rhs(x);
  clear(*queue_, best_x_);
  std::ranges::fill(best_, Residuals{});
}

template <class T>
void Referee<T>::fit_to_rhs(Vectors<T>& x) {
  Vectors<T> image(x.shape());
  Buffer<WideOf<T>> overlaps;
  matrix_->multiply(x, image);
  dot(*comm_, *queue_, image, b_, overlaps);
  const std::vector<double> sizes = norms(*comm_, *queue_, image);
  std::vector<WideOf<T>> multiples;
  for (const WideOf<T> overlap : queue_->fetch(overlaps)) {
    const double size = sizes[multiples.size()];
    const WideOf<T> multiple = overlap / size / size;
    multiples.push_back(is_finite(multiple) ? multiple : WideOf<T>{});
  }
  rescale(multiples, {}, x, x);
}

template <class T>
void Referee<T>::copy_solution(Vectors<T>& x) const {
  std::vector<WideOf<T>> units;
  units.reserve(sides_.size());
  for (const RightHandSide& side : sides_) units.emplace_back(side.unit);
  rescale(units, column_factors_, best_x_, x);
}

template <class T>
void Referee<T>::rescale(const std::vector<WideOf<T>>& factors, const Buffer<double>& weights,
                         const Vectors<T>& x, Vectors<T>& y) const {
  queue_->submit(kernels::Rescale<T>{}, read(buffer_of(*queue_, factors)), read(weights), read(x),
                 write(y));
}

template <class T>
Vectors<T> Referee<T>::from_user(DenseRows<T> x) const {
  // With b = 0 no residual is small relative to b, except that of x = 0.
  multiply_each(x, [&](std::size_t i, std::size_t k) {
    return sides_[k].is_zero ? 0 : 1 / (sides_[k].unit * scaling_.of_column(i));
  });
  return vectors_of(*queue_, x);
}

template <class T>
DenseRows<T> Referee<T>::to_user(const Vectors<T>& x) const {
  DenseRows<T> rows = rows_of(*queue_, x);
  multiply_each(
      rows, [&](std::size_t i, std::size_t k) { return sides_[k].unit * scaling_.of_column(i); });
  return rows;
}

template <class T>
std::vector<Residuals> Referee<T>::judge(const Vectors<T>& x, Vectors<T>& r) {
  form_residual(x, r);
  std::vector<Residuals> all = measure(r);
  add_margins(x, r, all);
  std::vector<kernels::Halt> passed_over(all.size() + 1, kernels::Halt::reached_goal);
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (all[k].score < best_[k].score && !satisfied(k)) {
      best_[k] = all[k];
      passed_over[k] = kernels::Halt::running;
    }
  }
  const HaltFlags mask{buffer_of(*queue_, passed_over)};
  queue_->submit(kernels::ScaleRows<T>{}, read(mask), read(Buffer<T>()), read(x),
                 read_write(best_x_));
  return all;
}

/// A solver fits x to this very product's rounding, so the residual that it shows may flatter x.
template <class T>
void Referee<T>::add_margins(const Vectors<T>& x, const Vectors<T>& r, std::span<Residuals> all) {
  std::vector<Residuals> noise;
  std::optional<Recount> recount;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const double shown = all[k].score;
    if (shown > target(k) || satisfied(k) || sides_[k].is_zero) continue;
    if (noise.empty()) noise = rounding_noise(x, r);
    const double margin = noise_factor_ * noise[k].score;
    all[k].score = std::hypot(shown, margin);
    if (is_posed_) continue;
    // The noise is one sample, which a few rows can make small by chance.
    if (rows_->partition.total() > always_recounted_rows &&
        std::hypot(shown, 30 * margin) <= target(k))
      continue;

    if (!recount) recount = count_again(x, r);
    // Products by entries such as 1 and 2 are exact, and then the noise says nothing of this x. In
    // single precision it must still stand for the rounding of A and b.
    const bool is_exact = !is_single<T> && recount->errors[k].score < margin / 100;
    all[k].score = std::max(
        {is_exact ? shown : all[k].score, recount->plain[k].score, recount->precise[k].score});
  }
}

template <class T>
void Referee<T>::form_residual(const Vectors<T>& x, Vectors<T>& r) {
  matrix_->multiply(x, r);
  axpby(*queue_, 1, b_, -1, r, r);
}

template <class T>
std::vector<Residuals> Referee<T>::measure(const Vectors<T>& r) const {
  const std::vector<double> plain = norms(*comm_, *queue_, r, plain_weights_);
  const std::vector<double> scaled = norms(*comm_, *queue_, r, scaled_weights_);
  std::vector<Residuals> all(sides_.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (std::isnan(plain[k] + scaled[k])) continue;
    all[k].plain = plain[k] / sides_[k].plain_norm;
    all[k].scaled = scaled[k] / sides_[k].scaled_norm;
    all[k].score = tolerance_.both_norms ? std::max(all[k].plain, all[k].scaled) : all[k].plain;
  }
  return all;
}

/// b - A (c x) / c is the same residual, but rounded differently in every product. Each of the two
/// has half the square of their difference as its error.
template <class T>
std::vector<Residuals> Referee<T>::rounding_noise(const Vectors<T>& x, const Vectors<T>& r) {
  constexpr auto c = static_cast<RealOf<T>>(0.8137);
  constexpr auto half = static_cast<RealOf<T>>(1 / std::numbers::sqrt2);
  Vectors<T> first(x.shape());
  Vectors<T> second(x.shape());
  scale(*queue_, c, x, first);
  matrix_->multiply(first, second);
  axpby(*queue_, 1, b_, -1 / c, second, second);
  axpby(*queue_, half, second, -half, r, second);
  std::vector<Residuals> all = measure(second);
  if constexpr (is_single<T>) {
    constexpr double rounding_of_b = std::numeric_limits<float>::epsilon() / 2;
    for (Residuals& noise : all) noise.score = std::max(noise.score, rounding_of_b);
  }
  return all;
}

template <class T>
auto Referee<T>::count_again(const Vectors<T>& x, const Vectors<T>& r) -> Recount {
  const auto host = host_residuals(*comm_, *rows_, rows_of(*queue_, x), rows_of(*queue_, b_));
  const Vectors<T> precise = vectors_of(*queue_, host.precise);
  Vectors<T> errors(r.shape());
  axpby(*queue_, 1, r, -1, precise, errors);
  return {measure(vectors_of(*queue_, host.plain)), measure(precise), measure(errors)};
}

template <class T>
bool Referee<T>::is_at_rounding_level(std::size_t k) {
  Vectors<T> r(best_x_.shape());
  form_residual(best_x_, r);
  // An x that has run away along a null vector is all rounding too, but has no right digit.
  return best_[k].score < std::min(30 * rounding_noise(best_x_, r)[k].score, 1e-2);
}

template <class T>
Residuals Referee<T>::worst() const {
  Residuals worst{0, 0, 0};
  for (const auto& [plain, scaled, score] : best_) {
    worst = {std::max(worst.plain, plain), std::max(worst.scaled, scaled),
             std::max(worst.score, score)};
  }
  return worst;
}

template <class T>
DenseRows<T> Referee<T>::solution() {
  DenseRows<T> x = to_user(best_x_);
  const auto is_ordinary = [](T value) { return std::isnormal(magnitude(value)); };
  if (!comm_->any(!std::ranges::all_of(x.values, is_ordinary))) return x;

  // Some values may have lost digits at the ends of the type's range.
  Vectors<T> r(best_x_.shape());
  form_residual(from_user(x), r);
  const std::vector<Residuals> kept = measure(r);
  for (std::size_t k = 0; k < kept.size(); ++k) {
    if (kept[k].score <= (satisfied(k) ? target(k) : std::numeric_limits<double>::max())) continue;
    throw run_error("the solution is too large or too small for {} precision; rescale b",
                    is_single<T> ? "single" : "double");
  }
  return x;
}

template <class T>
void Referee<T>::fields(const VectorArchive<T>& saved, bool same_terms) {
  Archive& archive = saved.archive;
  if (!archive.restoring()) {
    DenseRows<T> best = to_user(best_x_);
    const auto is_finite = [](T value) { return std::isfinite(magnitude(value)); };
    if (!std::ranges::all_of(best.values, is_finite)) archive.spoil();
    saved.rows("best_x", std::move(best));
  } else if (same_terms) {
    best_x_ = from_user(saved.rows("best_x", {best_x_.count()}));
  } else {
    Vectors<T> r(best_x_.shape());
    judge(from_user(saved.rows("best_x", {best_x_.count()})), r);
    return;
  }
  archive.list<double>("best_residuals", best_);
}

#define SPARSEC_INSTANTIATE(T) template class Referee<T>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
