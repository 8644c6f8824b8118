// Expansions on a CUDA device. A thread holds all terms of one interaction in its registers.
#include "kernels/gravity/device_math.cuh"
#include "kernels/primitives/loops_cuda.cuh"
#include "kernels/tree/far_field.hpp"

namespace sparsec::kernels {
namespace {

#include "kernels/tree/expansion-inl.hpp"

constexpr unsigned block_threads = 128;

/// Threads that share a target's list. More of them idle more at its end; fewer make long lists
/// finish last.
constexpr unsigned team_size = 8;

/// Per multiprocessor: as many as leave a thread the registers that it needs.
template <class Real, int P>
constexpr int least_blocks = sizeof(Real) == sizeof(double) || P > 5 ? 2 : 8 - P;

template <class Real, int P>
__global__ void __launch_bounds__(block_threads, least_blocks<Real, P>)
    far_field(const __grid_constant__ FarField kernel, const FarField::Views v) {
  // The upper planes have the longest lists, so they start first.
  const std::size_t team = (std::size_t{blockIdx.x} * block_threads + threadIdx.x) / team_size;
  const bool has_cell = team < v.targets.size();
  const std::size_t cell = has_cell ? v.targets.size() - 1 - team : 0;
  const unsigned member = threadIdx.x % team_size;
  const Sphere sphere = v.targets[cell].sphere;
  const ClassRange classes = v.targets[cell].classes;
  const auto radius = static_cast<Real>(kernel.settings.per_length * sphere.radius);
  const In<LocalIndex> list = v.lists.far(v.lists.lists[cell]);
  const LocalIndex length = has_cell ? list.size() : 0;

  Local<Real, P> local{};
  LocalIndex next = member < length ? list[member] : 0;
  for (LocalIndex k = member; k < length; k += team_size) {
    const LocalIndex source = next;
    if (k + team_size < length) next = list[k + team_size];
    const auto moments = rows_of<Moments<Real, P>>(v.sources.moments)[source];
    add_source<DeviceMath<Real>>(
        local, radius, kernel.settings.classes.kernel,
        bearing_of<Real>(kernel.settings, v.sources.cells[source], sphere.centre, classes),
        moments);
  }

  Real* const stored = rows_of<Local<Real, P>>(v.locals)[cell].values;
  Real own = 0;
  terms_rising<0, Local<Real, P>::count>([&]<class N>(N /*term*/) {
    Real sum = local.values[N::index];
    for (unsigned distance = team_size / 2; distance > 0; distance /= 2) {
      sum += __shfl_xor_sync(all_lanes, sum, distance);
    }
    constexpr unsigned owner = N::index % team_size;
    if (member == owner) own = sum;
    if constexpr (owner == team_size - 1 || N::index == Local<Real, P>::count - 1) {
      Real* const place = stored + (N::index - owner) + member;
      if (has_cell && member <= owner) *place = kernel.adds ? *place + own : own;
    }
  });
}

__device__ std::size_t leaf_of_warp() {
  return (std::size_t{blockIdx.x} * block_threads + threadIdx.x) / warp_size;
}

template <class Real, int P>
__global__ void __launch_bounds__(block_threads)
    point_field(const __grid_constant__ PointField kernel, const PointField::Views v) {
  for (std::size_t leaf = leaf_of_warp(); leaf < kernel.leaves;
       leaf += gridDim.x * (block_threads / warp_size)) {
    const In<LocalIndex> list = v.lists.points(v.lists.lists[leaf]);
    if (list.empty()) continue;
    const Node node = v.targets.nodes[leaf];
    const ClassRange classes = v.targets.cells[leaf].classes;
    for (LocalIndex i = node.first + threadIdx.x % warp_size; i < node.end; i += warp_size) {
      if (v.targets.labels[i].dormant) continue;
      const Vec3 position = v.targets.bodies[i].position;
      Local<Real, 1> local{};
      for (const LocalIndex source : list) {
        const auto moments = rows_of<Moments<Real, P>>(v.sources.moments)[source];
        add_source<DeviceMath<Real>>(
            local, Real{0}, kernel.settings.classes.kernel,
            bearing_of<Real>(kernel.settings, v.sources.cells[source], position, classes), moments);
      }
      v.fields[i] = v.fields[i] + kernel.settings.field(pull_at_centre(local));
    }
  }
}

template <class Real, int P>
__global__ void __launch_bounds__(block_threads)
    local_field(const __grid_constant__ LocalField kernel, const LocalField::Views v) {
  const std::size_t leaf = (std::size_t{blockIdx.x} * block_threads + threadIdx.x) / team_size;
  if (leaf >= kernel.leaves) return;
  const Node node = v.targets.nodes[leaf];
  const Sphere sphere = v.targets.cells[leaf].sphere;
  const Frame frame{sphere.centre, per_radius(sphere), 1};
  const auto at_centre = rows_of<Local<Real, P>>(v.locals)[leaf];
  for (LocalIndex i = node.first + threadIdx.x % team_size; i < node.end; i += team_size) {
    const bool dormant = v.targets.labels[i].dormant;
    const Field field = v.fields[i];
    Local<Real, P> local = at_centre;
    shift_local<DeviceMath<Real>>(local,
                                  static_cast<Real>(kernel.settings.per_length * sphere.radius),
                                  frame.point<Real>(v.targets.bodies, i));
    if (!dormant) v.fields[i] = field + kernel.settings.field(pull_at_centre(local));
  }
}

unsigned blocks_for_teams(std::size_t teams) {
  return divide_up<std::size_t>(teams * team_size, block_threads);
}

}  // namespace

void FarField::run(const Cuda& cuda, Views v) const {
  settings.expansion.visit([&]<class Real, int P>() {
    far_field<Real, P>
        <<<blocks_for_teams(v.targets.size()), block_threads, 0, cuda.stream>>>(*this, v);
  });
}

void PointField::run(const Cuda& cuda, Views v) const {
  settings.expansion.visit([&]<class Real, int P>() {
    const unsigned blocks =
        resident_blocks<point_field<Real, P>, block_threads>(cuda, std::size_t{leaves} * warp_size);
    point_field<Real, P><<<blocks, block_threads, 0, cuda.stream>>>(*this, v);
  });
}

void LocalField::run(const Cuda& cuda, Views v) const {
  settings.expansion.visit([&]<class Real, int P>() {
    local_field<Real, P><<<blocks_for_teams(leaves), block_threads, 0, cuda.stream>>>(*this, v);
  });
}

}  // namespace sparsec::kernels
