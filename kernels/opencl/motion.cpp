#include "kernels/particles/motion.hpp"

#include "kernels/gravity/regroup.hpp"
#include "kernels/opencl/loops.hpp"

namespace sparsec::kernels {

using opencl::Arguments;

// As body.cl and motion.cl have them.
static_assert(sizeof(Body) == 4 * sizeof(double) && sizeof(Field) == 4 * sizeof(double));
static_assert(sizeof(Fault) == 2 * sizeof(double) && sizeof(Integrals) == 8 * sizeof(double));

void Kick::run(const OpenCl& device, Views v) const {
  const std::size_t count = v.velocities.size();
  opencl::for_each_share(device, {"motion.cl", "kick"}, {count},
                         Arguments(dt, count, v.fault, v.fields, v.velocities));
}

void Drift::run(const OpenCl& device, Views v) const {
  const std::size_t count = v.bodies.size();
  opencl::for_each_share(device, {"motion.cl", "drift"}, {count},
                         Arguments(dt, count, v.fault, v.velocities, v.bodies));
}

void DetectFault::run(const OpenCl& device, Views v) const {
  const std::size_t count = v.bodies.size();
  opencl::for_each_share(device, {"motion.cl", "detect_fault"}, {count},
                         Arguments(step, count, v.bodies, v.velocities, v.fields, v.fault));
}

void AddFields::run(const OpenCl& device, Views v) const {
  const std::size_t count = v.sums.size();
  opencl::for_each_share(device, {"motion.cl", "add_fields"}, {count},
                         Arguments(count, v.more, v.sums));
}

void SumIntegrals::run(const OpenCl& device, Views v) const {
  const std::size_t count = v.bodies.size();
  opencl::reduce(device, {"motion.cl", "sum_integrals"}, {count},
                 Arguments(count, v.bodies, v.velocities, v.fields),
                 opencl::totals(v.history.subspan(slot, 1)));
}

void GroupBodies::run(const OpenCl& device, Views v) const {
  const std::size_t count = v.places.size();
  opencl::for_each_share(device, {"motion.cl", "group_bodies"}, {count},
                         Arguments(count, v.places, v.bodies, v.grouped));
}

void UngroupFields::run(const OpenCl& device, Views v) const {
  const std::size_t count = v.places.size();
  opencl::for_each_share(device, {"motion.cl", "ungroup_fields"}, {count},
                         Arguments(count, v.places, v.grouped, v.fields));
}

}  // namespace sparsec::kernels
