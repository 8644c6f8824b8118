#include "nbody/gravity/tree_gravity.hpp"
#include "nbody/models/equilibrium.hpp"
#include "nbody/models/plummer.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

enum class System { plummer, softened, spline, hernquist, escaper };

std::vector<Particle> particles_of(System system, GlobalIndex count) {
  if (system == System::hernquist) {
    ParticleModel model{ParticleModel::Kind::hernquist, count};
    model.scale_radius = 1 / model.sizes().virial_radius;
    return make_member(world(), {{model}}, 0).particles;
  }
  std::vector<Particle> particles = make_plummer(world(), {.count = count});
  if (system == System::escaper) particles.back().position = {1e12, 0, 0};
  return particles;
}

/// One whole evaluation, with its sort and its potentials, of particles in the last one's order.
/// The tree is steered to an error of 10^-digits, and `p99` is that of a sample it has not seen.
void tree(benchmark::State& state, Worker worker, System system) {
  const auto queue = open_queue(state, worker);
  if (!queue) return;
  const GlobalIndex count = GlobalIndex{1} << state.range(0);
  const bool is_soft = system == System::softened || system == System::spline;
  const TypedLaw law = TypedLaw::uniform(
      {1, is_soft ? 0.05 : 1e-6,
       system == System::spline ? SofteningKernel::spline : SofteningKernel::plummer});
  const double error = std::pow(10.0, -static_cast<double>(state.range(1)));

  Particles particles(*queue, particles_of(system, count));

  TreeGravity gravity(world(), *queue, law, {error / Tuning::aim});
  gravity.accelerate(particles, Potentials::compute);
  const auto evaluate = [&] {
    gravity.aside([&] { gravity.accelerate(particles, Potentials::compute); });
    queue->wait();
  };
  evaluate();
  while (state.KeepRunning()) evaluate();

  const auto each = [&](auto total) {
    return static_cast<double>(total) / static_cast<double>(count);
  };
  state.counters["p99"] = ForceCheck(world(), *queue, particles, law, 99).measure(particles).p99;
  state.counters["pairs"] = each(gravity.report().last.tally.pairs);
  state.counters["expansions"] = each(gravity.report().last.tally.far);
  state.counters["bytes"] =
      each(queue->pool().peak_bytes(worker == Worker::cuda ? Memory::device : Memory::host));
}

/// With a fixed number of evaluations, since finding one would repeat the long set-up.
template <int Evaluations, int... Exponents>
void sizes(Family* family) {
  family->ArgNames({"log2n", "digits"})
      ->ArgsProduct({{Exponents...}, {3}})
      ->Iterations(Evaluations)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

constexpr int few = 3;
constexpr int many = 10;

template <int Exponent>
void other_errors(Family* family) {
  family->ArgsProduct({{Exponent}, {2, 4, 5, 6}});
}

BENCHMARK_CAPTURE(tree, cpu_plummer, Worker::cpu, System::plummer)
    ->Apply(sizes<few, 12, 13, 14, 20, 22>)
    ->Apply(other_errors<20>);
BENCHMARK_CAPTURE(tree, cpu_softened, Worker::cpu, System::softened)->Apply(sizes<few, 20>);
BENCHMARK_CAPTURE(tree, cpu_spline, Worker::cpu, System::spline)->Apply(sizes<few, 20>);
BENCHMARK_CAPTURE(tree, cpu_hernquist, Worker::cpu, System::hernquist)->Apply(sizes<few, 20>);
BENCHMARK_CAPTURE(tree, cpu_escaper, Worker::cpu, System::escaper)->Apply(sizes<few, 20>);

BENCHMARK_CAPTURE(tree, cuda_plummer, Worker::cuda, System::plummer)
    ->Apply(sizes<many, 14, 15, 16, 20, 24, 27>)
    ->Apply(other_errors<20>)
    ->Apply(other_errors<24>);
BENCHMARK_CAPTURE(tree, cuda_softened, Worker::cuda, System::softened)->Apply(sizes<many, 20, 24>);
BENCHMARK_CAPTURE(tree, cuda_spline, Worker::cuda, System::spline)->Apply(sizes<many, 20, 24>);
BENCHMARK_CAPTURE(tree, cuda_hernquist, Worker::cuda, System::hernquist)
    ->Apply(sizes<many, 20, 24>);
BENCHMARK_CAPTURE(tree, cuda_escaper, Worker::cuda, System::escaper)->Apply(sizes<many, 20, 24>);

}  // namespace
}  // namespace sparsec::bench
