#include "sparsec/gravity_solver.hpp"

#include <cmath>

#include "api/for_caller.hpp"
#include "api/workshop.hpp"
#include "kernels/particles/given.hpp"
#include "kernels/primitives/elements.hpp"
#include "nbody/fault.hpp"
#include "nbody/gravity/choice.hpp"
#include "nbody/gravity/direct_gravity.hpp"
#include "nbody/gravity/tree_gravity.hpp"
#include "nbody/migration.hpp"
#include "runtime/records.hpp"

namespace sparsec {
namespace {

void check_options(const GravitySolverOptions& options) {
  require_one_of("method", options.method, with_auto(force_method_names.all()));
  require_one_of("kernel", options.kernel, softening_kernel_names.all());
  require_one_of("precision", options.precision, with_auto(precision_names.all()));
  require_that(options.method != "tree" || options.kernel != "additive",
               "the additive kernel needs direct summation");
  require_that(std::isnormal(options.gravitational_constant) && options.gravitational_constant > 0,
               "gravitational_constant must be positive");
  require_that(std::isfinite(options.softening) && options.softening >= 0,
               "softening must be 0 or more");
  require_that(options.accuracy >= TreeGoal::finest && options.accuracy <= TreeGoal::coarsest,
               "accuracy must be from 1e-6 to 1e-2");
}

TypedLaw law_of(const GravitySolverOptions& options) {
  return TypedLaw::uniform({options.gravitational_constant, options.softening,
                            softening_kernel_names.at(options.kernel)});
}

}  // namespace

class __attribute__((visibility("hidden"))) GravitySolver::State {
 public:
  State(MPI_Comm parent, const GravitySolverOptions& options)
      : workshop_(parent, options.context),
        options_(options),
        precision_(precision_names.find(options.precision)) {
    comm().agree([&] { check_options(options); });
    law_ = law_of(options);
  }

  void accelerate(std::span<const double> positions, std::span<const double> masses,
                  std::span<double> accelerations, std::span<double> potentials) {
    const ThreadSettings settings(workshop_.threads());
    const std::size_t count = masses.size();
    workshop_.require_length("positions", positions.size(), 3 * count);
    workshop_.require_length("accelerations", accelerations.size(), 3 * count);
    workshop_.require_length("potentials", potentials.size(), potentials.empty() ? 0 : count);
    const Partition split = comm().partition_of(count);
    if (split.total() == 0) return;
    workshop_.open_queue(split.total() < tiny_particle_count);

    // What the last call left is of use only for the same particles, and only if this one succeeds.
    std::unique_ptr<Particles> particles = std::move(particles_);
    const bool is_new = comm().any(!particles || particles->size() != count);
    if (is_new) particles = std::make_unique<Particles>(blank_particles(count));
    const bool has_new_masses = take(positions, masses, split, *particles);
    if (is_new || has_new_masses) direct_.reset();
    has_potentials_ = comm().any(!potentials.empty());
    if (method_for(split.total()) == ForceMethod::tree) {
      sum_by_tree(*particles, split, is_new);
    } else {
      if (is_new) workshop_.log().info("summing forces directly");
      tree_.reset();
      sum_directly(*particles);
    }
    require_finite_fields(*particles);
    give(*particles, accelerations, potentials);
    particles_ = std::move(particles);
  }

  ForceReport measure_error() {
    const ThreadSettings settings(workshop_.threads());
    if (!particles_) throw input_error("there are no accelerations to measure; call accelerate");
    if (!tree_ && !std::exchange(has_potentials_, true)) sum_directly(*particles_);
    // The tree's own checks count their seeds up from 0, so this sample is another.
    const ForceCheck check(comm(), queue(), *particles_, law_, ~std::uint64_t{0});
    const auto [median, p99, worst] = check.measure(*particles_);
    return {median, p99, worst, tree_ ? "tree" : "direct", name_of(queue().worker())};
  }

 private:
  const Communicator& comm() const { return workshop_.comm(); }
  Queue& queue() { return workshop_.queue(); }

  ForceMethod method_for(GlobalIndex count) {
    return force_method_names.find(options_.method)
        .value_or(faster_method(law_.kernel, options_.accuracy, count, count, queue().worker()));
  }

  Particles blank_particles(std::size_t count) {
    Particles particles(queue(), {});
    particles.resize(count);
    queue().submit(kernels::Clear<Body>{}, write(particles.bodies));
    queue().submit(kernels::Clear<Label>{}, write(particles.labels));
    queue().submit(kernels::Clear<Vec3>{}, write(particles.velocities));
    queue().submit(kernels::Clear<Field>{}, write(particles.fields));
    return particles;
  }

  /// Says whether a mass has changed on any rank.
  bool take(std::span<const double> positions, std::span<const double> masses,
            const Partition& split, Particles& particles) {
    Buffer<Vec3> own_positions(masses.size());
    Buffer<double> own_masses(masses.size());
    Buffer<kernels::BodyFindings> findings(1);
    const std::uint64_t first_id = split.begin(comm().rank());
    workshop_.take(std::as_bytes(positions), own_positions);
    workshop_.take(std::as_bytes(masses), own_masses);
    queue().submit(kernels::TakeBodies{first_id}, read(own_positions), read(own_masses),
                   read_write(particles.bodies), write(particles.ids), write(findings));
    kernels::BodyFindings found{};
    comm().agree([&] {
      found = queue().fetch(findings)[0];
      if (found.flaw == 0) return;
      throw input_error(
          "on rank {}, particle {} needs a finite position, and a finite mass of 0 or more",
          comm().rank(), found.flaw - 1);
    });
    return comm().any(found.changed_masses > 0);
  }

  void sum_directly(Particles& particles) {
    if (!direct_)
      direct_.emplace(comm(), queue(), particles, law_, precision_.value_or(Precision::float64));
    direct_->accelerate(particles, has_potentials_ ? Potentials::compute : Potentials::skip);
  }

  void sum_by_tree(Particles& particles, const Partition& split, bool is_new) {
    if (!tree_) {
      workshop_.log().info("summing forces by a tree, to an accuracy of {:g}", options_.accuracy);
      tree_.emplace(comm(), queue(), law_, TreeGoal{options_.accuracy, precision_});
    } else if (is_new) {
      tree_->estimate(particles);
    }
    const std::int64_t lost_causes = tree_->report().lost_causes;
    tree_->accelerate(particles, Potentials::compute);
    if (tree_->report().lost_causes > lost_causes) {
      workshop_.log().note("forces are off by {:.1e} (99th percentile), and no setting helps",
                           tree_->report().error.p99);
    }
    restore_order(comm(), queue(), particles, split);
  }

  void require_finite_fields(Particles& particles) {
    queue().submit(kernels::DetectFault{}, read(particles.bodies), read(particles.velocities),
                   read(particles.fields), read_write(particles.fault));
    if (const auto fault = find_fault(comm(), queue(), particles)) {
      tree_.reset();
      throw input_error("{} (particles count from 0 over all ranks)", fault->cause);
    }
  }

  void give(Particles& particles, std::span<double> accelerations, std::span<double> potentials) {
    Buffer<Vec3> own_accelerations(particles.size());
    Buffer<double> own_potentials(particles.size());
    Records layouts(particles.fields, own_accelerations, own_potentials);
    queue().convert(layouts);
    workshop_.give(own_accelerations, std::as_writable_bytes(accelerations));
    if (!potentials.empty()) workshop_.give(own_potentials, std::as_writable_bytes(potentials));
  }

  Workshop workshop_;
  GravitySolverOptions options_;
  std::optional<Precision> precision_;  ///< empty for "auto"
  TypedLaw law_;
  std::optional<DirectGravity> direct_;  ///< for the masses of the last call
  std::optional<TreeGravity> tree_;
  std::unique_ptr<Particles> particles_;  ///< of the last call, in the caller's order
  bool has_potentials_ = false;
};

GravitySolver::GravitySolver(MPI_Comm comm, const GravitySolverOptions& options)
    : state_(for_caller([&] { return std::make_unique<State>(comm, options); })) {}

GravitySolver::GravitySolver(GravitySolver&& other) noexcept = default;
GravitySolver& GravitySolver::operator=(GravitySolver&& other) noexcept = default;
GravitySolver::~GravitySolver() = default;

void GravitySolver::accelerate(std::span<const double> positions, std::span<const double> masses,
                               std::span<double> accelerations, std::span<double> potentials) {
  for_caller([&] { state_->accelerate(positions, masses, accelerations, potentials); });
}

ForceReport GravitySolver::measure_error() {
  return for_caller([&] { return state_->measure_error(); });
}

}  // namespace sparsec
