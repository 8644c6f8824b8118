// The host's side of direct.cl: the sizes of tiles and chunks, and the passes.
#include "kernels/gravity/direct.hpp"

#include <algorithm>

#include "kernels/gravity/frame.hpp"
#include "kernels/opencl/loops.hpp"

namespace sparsec::kernels {

using opencl::Arguments;
using opencl::Local;
using opencl::record;
using opencl::typed;

namespace {

/// Larger groups wait longer at the barrier of each turn.
constexpr unsigned pair_group = 128;

/// Longer passes leave fewer compute units idle at their ends, but need more slots: at most 256
/// MiB.
constexpr unsigned pass_tiles = 64;

struct Tiling {
  unsigned group;
  unsigned targets;  ///< per item
  unsigned chunk_length;

  unsigned tile_length() const { return group * targets; }
  std::size_t pass_length() const { return std::size_t{pass_tiles} * tile_length(); }
};

/// Each further target in an item's registers spreads the cost of a turn. A small problem takes
/// shorter chunks and then fewer targets, so that every compute unit gets some groups.
template <class Real>
Tiling choose_tiling(const opencl::Traits& traits, std::size_t targets, std::size_t sources,
                     bool one_set) {
  constexpr unsigned fewest = 16 / sizeof(Real);
  const unsigned on_gpu = (traits.takes_ptx ? 4 : 2) * fewest;
  Tiling tiling{std::min(pair_group, traits.largest_group), traits.is_gpu ? on_gpu : fewest};
  tiling.chunk_length = tiling.tile_length();

  const auto groups_per_unit = [&] {
    const auto tiles = divide_up<std::size_t>(targets, tiling.tile_length());
    return tiles * sources / (one_set ? 2 : 1) / tiling.chunk_length / traits.compute_units;
  };
  while (tiling.chunk_length > tiling.group && groups_per_unit() < 8) tiling.chunk_length /= 2;
  while (tiling.targets > fewest && groups_per_unit() < 2) tiling.targets /= 2;
  return tiling;
}

auto record_of(BodySet set) {
  return record("BodySet", set.bodies, set.fields, static_cast<LocalIndex>(set.bodies.size()));
}

/// Empty in double precision, which needs none.
template <class Real>
Out<Frame> fit_frame(const OpenCl& device, const PairSettings& settings, BodySet a, BodySet b) {
  static_assert(sizeof(Frame) == 5 * sizeof(double), "as frame.cl has it");
  if (sizeof(Real) == sizeof(double)) return {};
  const Out<Frame> frame = device.scratch->take<Frame>(1);
  run_once(
      device, typed<Real>("frame.cl", "fit_frame", {{{"SAMPLES", frame_samples}}}),
      Arguments(record_of(a), record_of(b), settings.law.softening, settings.mass_unit, frame));
  return frame;
}

template <class Real>
opencl::Function pair_function(const PairSettings& settings, const Tiling& tiling) {
  const auto law = settings.law.softening == 0 ? SofteningKernel::plummer : settings.law.kernel;
  auto function = typed<Real>("direct.cl", "sum_tile",
                              {{{"LAW", static_cast<unsigned>(law)},
                                {"TARGETS", tiling.targets},
                                {"WITH_POTENTIAL", settings.with_potential ? 1U : 0U}}});
  function.group = tiling.group;
  return function;
}

template <class Real>
void sum_in_passes(const OpenCl& device, const PairSettings& settings, BodySet targets,
                   BodySet sources) {
  const bool one_set = targets.bodies.data() == sources.bodies.data();
  const Tiling tiling =
      choose_tiling<Real>(device.traits, targets.bodies.size(), sources.bodies.size(), one_set);
  const std::size_t length = tiling.pass_length();
  const auto tiles_of = [&](BodySet set) {
    return divide_up<unsigned>(set.bodies.size(), tiling.tile_length());
  };
  const auto chunks_of = [&](BodySet set) {
    return divide_up<unsigned>(set.bodies.size(), tiling.chunk_length);
  };

  const BodySet widest = part_of(targets, 0, length);
  const BodySet tallest = part_of(sources, 0, length);
  const auto actions = device.scratch->take<Pull<Real>>(chunks_of(tallest) * widest.bodies.size());
  const auto reactions = device.scratch->take<Pull<Real>>(tiles_of(widest) * tallest.bodies.size());
  const Out<Frame> frame = fit_frame<Real>(device, settings, targets, sources);

  const opencl::Function sum_tile = pair_function<Real>(settings, tiling);
  const opencl::Function add_slots = typed<Real>("slots.cl", "add_slots");
  for (std::size_t i = 0; i < targets.bodies.size(); i += length) {
    for (std::size_t j = one_set ? i : 0; j < sources.bodies.size(); j += length) {
      const BodySet a = part_of(targets, i, length);
      const BodySet b = part_of(sources, j, length);
      const auto pass =
          record("Pass", record_of(a), record_of(b), one_set && i == j, tiling.tile_length(),
                 tiling.chunk_length, frame, actions, reactions);
      launch(device, sum_tile, {tiles_of(a), chunks_of(b)},
             Arguments(pass, settings.law.softening, Local<Point<Real>>{tiling.group},
                       Local<Pull<Real>>{tiling.group}));
      const std::size_t bodies = std::max(a.bodies.size(), b.bodies.size());
      launch(device, add_slots, {divide_up<std::size_t>(bodies, group_of(device, add_slots))},
             Arguments(pass, tiles_of(a), chunks_of(b), settings.law.gravitational_constant));
    }
  }
}

}  // namespace

void sum_pairs(const OpenCl& device, const PairSettings& settings, BodySet targets,
               BodySet sources) {
  if (targets.bodies.empty() || sources.bodies.empty()) return;
  if (settings.precision == Precision::float32) {
    sum_in_passes<float>(device, settings, targets, sources);
  } else {
    sum_in_passes<double>(device, settings, targets, sources);
  }
}

}  // namespace sparsec::kernels
