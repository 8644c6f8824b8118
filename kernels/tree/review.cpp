#include "kernels/tree/review.hpp"

#include "kernels/primitives/loops.hpp"

namespace sparsec::kernels {
namespace {

SPARSEC_PORTABLE Review review_leaf(const ReviewAllowances& kernel,
                                    const ReviewAllowances::Views& v, std::size_t leaf) {
  const double assumed = kernel.scale_per_allowance * v.targets[leaf].allowance;
  const Node node = v.nodes[leaf];
  Review review{};
  double least = HUGE_VAL;
  for (LocalIndex i = node.first; i < node.end; ++i) {
    const double found = kernel.scale.of(v.fields[i]);
    if (v.labels[i].dormant) continue;
    review.particles += 1;
    review.lax += assumed > 1.5 * found ? 1 : 0;
    review.very_lax += assumed > 3 * std::fmax(found, kernel.scale.median_acceleration) ? 1 : 0;
    least = std::fmin(least, found);
  }
  if (least > 0 && least < HUGE_VAL) {
    review.log_scales = static_cast<double>(review.particles) * std::log(least);
  }
  return review;
}

}  // namespace

void ReviewAllowances::run(const Backend& backend, Views v) const {
  reduce<Review>(
      backend, leaves,
      SPARSEC_LAMBDA(Share share) {
        Review review{};
        for (const std::size_t leaf : share) review = review + review_leaf(*this, v, leaf);
        return review;
      },
      SPARSEC_LAMBDA(const Review& review) { v.review[0] = review; });
}

}  // namespace sparsec::kernels
