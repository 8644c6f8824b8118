#include "nbody/tree/fmm.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/tree/far_field.hpp"
#include "kernels/tree/keys.hpp"
#include "kernels/tree/near_field.hpp"
#include "kernels/tree/shifts.hpp"

namespace sparsec {
namespace {

/// In these units the box is 2^30 wide, so a float holds 1 / r^3 down to 2^-70 of it.
constexpr int box_exponent = 30;
constexpr int deepest_in_single = 80;

/// A pair's force is off by about this times its leaf's radius over its separation. At the tightest
/// tolerances most pairs would fail that test, but their errors average out.
constexpr double float_rounding = 1e-7;
constexpr double coarsest_resolution = 0.1;

/// Close to 1, a particle on the rim of a cell escapes the error estimate.
constexpr double widest_angle = 0.95;
constexpr double rough_angle = 0.8;

double inverse_power_of_two(double value) {
  return value > 0 ? std::ldexp(1.0, -std::ilogb(value)) : 1.0;
}

kernels::Extent measure_extent(const Communicator& comm, Queue& queue, const Particles& particles) {
  Buffer<kernels::Extent> extent(1);
  queue.submit(kernels::MeasureExtent{}, read(particles.bodies), read(particles.fault),
               write(extent));
  return comm.sum(queue.fetch(extent)[0]);
}

/// Rounded from profiles on a CPU and on a GPU, which differ by a factor of two at most.
kernels::Prices prices_of(kernels::Expansion expansion) {
  const double terms = kernels::terms_up_to(expansion.order);
  return {.far = 2 * terms, .point = terms / 2, .particle = 600};
}

Evaluation over_ranks(const Communicator& comm, const Evaluation& own, GlobalIndex particles,
                      Domain& domain) {
  Evaluation whole{own.expansion};
  std::vector<double> work;
  for (const Evaluation& rank : comm.gather(own)) {
    whole.tally = whole.tally + rank.tally;
    whole.review = whole.review + rank.review;
    whole.work += rank.work;
    whole.bytes_sent = std::max(whole.bytes_sent, rank.bytes_sent);
    work.push_back(rank.work);
  }
  whole.imbalance = domain.note_work(work, whole.review.particles == particles);
  return whole;
}

}  // namespace

Fmm::Fmm(const Communicator& comm, Queue& queue, const TypedLaw& law)
    : comm_(&comm),
      queue_(&queue),
      gravitational_constant_(law.gravitational_constant),
      classes_(kernels::SofteningClasses::of(law)),
      tree_(queue),
      interactions_(queue),
      remote_(comm, queue) {}

std::optional<Evaluation> Fmm::evaluate(Particles& particles, const TreeSettings& settings,
                                        Domain& domain) {
  const kernels::Extent extent = measure_extent(*comm_, *queue_, particles);
  if (extent.faults > 0 || extent.particles == 0) return std::nullopt;
  const auto grid = kernels::Grid::around(extent.box.low, extent.box.high);
  const bool shared = comm_->size() > 1;

  std::size_t bytes = shared ? domain.settle(*comm_, *queue_, particles, grid) : 0;
  Pass pass = build(particles, settings, grid, extent.mass);
  pass.adds_work = domain.is_within_step();
  if (shared) bytes += remote_.start(tree_, particles, pass.acceptance, pass.field.expansion);
  const kernels::Tally tally =
      shared ? interact_with_all(particles, pass) : interact(particles, pass, Whose::own);
  if (!tree_.empty()) descend(particles, pass);

  return over_ranks(*comm_,
                    {.expansion = pass.field.expansion,
                     .review = review(particles, pass, settings.tolerance),
                     .tally = tally,
                     .work = pass.prices.of(tally, particles.size()),
                     .bytes_sent = static_cast<double>(bytes)},
                    static_cast<GlobalIndex>(extent.particles), domain);
}

Fmm::Pass Fmm::build(Particles& particles, const TreeSettings& settings, const kernels::Grid& grid,
                     double total_mass) {
  const kernels::ErrorScale scale{gravitational_constant_ * total_mass,
                                  settings.median_acceleration};
  std::array<int, 2> planes_and_depth{};
  tree_.clear();
  if (particles.size() > 0) {
    const Walls walls = sort_along_curve(*queue_, particles, grid, classes_, settings.leaf_size);
    planes_and_depth = {walls.planes, walls.depth};
    tree_.link(walls);
    tree_.describe({0, classes_, gravitational_constant_, scale, settings.tolerance}, particles);
  }
  comm_->reduce_each(std::span<int>(planes_and_depth), std::ranges::max);

  kernels::Expansion expansion = settings.expansion;
  if (planes_and_depth[1] > deepest_in_single && expansion.precision == Precision::float32) {
    expansion = {5, Precision::float64};
  }
  const double width = std::max(grid.width(), classes_.lengths.back());

  const Pass pass{
      .field = {expansion, classes_, gravitational_constant_,
                std::ldexp(inverse_power_of_two(width), box_exponent),
                inverse_power_of_two(total_mass)},
      .acceptance = {classes_, expansion.order,
                     settings.goes_by_angle() ? rough_angle : widest_angle, 2 * settings.leaf_size},
      .scale = scale,
      .prices = prices_of(expansion),
      .resolution = std::min(float_rounding / settings.tolerance, coarsest_resolution),
      .planes = planes_and_depth[0]};
  if (!tree_.empty()) tree_.sum_moments(pass.field, particles);
  return pass;
}

kernels::Tally Fmm::interact_with_all(Particles& particles, const Pass& pass) {
  kernels::Tally tally{};
  remote_.finish_during([&] {
    if (!tree_.empty()) tally = interact(particles, pass, Whose::own);
  });
  if (remote_.sources().roots.empty()) return tally;
  return tally + interact(particles, pass, Whose::remote);
}

kernels::Tally Fmm::interact(Particles& particles, const Pass& pass, Whose whose) {
  const bool own = whose == Whose::own;
  const Sources& sources = own ? tree_.sources() : remote_.sources();
  const Buffer<Body>& bodies = own ? particles.bodies : remote_.bodies();
  const kernels::Tally tally =
      interactions_.find({pass.acceptance, {}, pass.planes, own}, tree_, particles, sources);

  locals_.resize(tree_.nodes().size() * pass.field.expansion.local_length());
  queue_->submit(kernels::FarField{pass.field, !own}, read(tree_.targets()), sources.view(bodies),
                 interactions_.view(), own ? write(locals_) : read_write(locals_));
  queue_->submit(kernels::NearField{pass.field, tree_.leaves(), own, pass.resolution},
                 tree_.as_targets(particles), sources.view(bodies), interactions_.view(),
                 read_write(particles.fields));
  if (tally.points > 0) {
    queue_->submit(kernels::PointField{pass.field, tree_.leaves()}, tree_.as_targets(particles),
                   sources.view(bodies), interactions_.view(), read_write(particles.fields));
  }
  if (comm_->size() > 1) {
    queue_->submit(kernels::ChargeWork{pass.prices, tree_.leaves(), !own || pass.adds_work},
                   read(tree_.nodes()), read(tree_.targets()), read(interactions_.lists()),
                   read_write(particles.labels));
  }
  return tally;
}

void Fmm::descend(Particles& particles, const Pass& pass) {
  for (std::size_t k = tree_.planes().size() - 1; k-- > 0;) {
    queue_->submit(kernels::InheritLocals{pass.field, tree_.planes()[k]}, read(tree_.nodes()),
                   read(tree_.targets()), read_write(locals_));
  }
  queue_->submit(kernels::LocalField{pass.field, tree_.leaves()}, tree_.as_targets(particles),
                 read(locals_), read_write(particles.fields));
}

kernels::Review Fmm::review(const Particles& particles, const Pass& pass, double tolerance) {
  if (tree_.empty()) return {};
  Buffer<kernels::Review> found(1);
  queue_->submit(
      kernels::ReviewAllowances{tree_.leaves(), pass.scale, gravitational_constant_ / tolerance},
      read(tree_.nodes()), read(tree_.targets()), read(particles.labels), read(particles.fields),
      write(found));
  return queue_->fetch(found)[0];
}

}  // namespace sparsec
