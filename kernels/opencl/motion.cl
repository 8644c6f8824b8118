// The kernels of kernels/particles/motion.hpp and kernels/gravity/regroup.hpp. Velocities are
// triples with no padding, which no vector type matches.
#include "body.cl"

typedef struct {
  uchar happened;
  long step;
} Fault;

static void kick(double dt, ulong count, global const Fault* fault, global const Field* fields,
                 global double* velocities) {
  if (fault->happened) return;
  FOR_SHARE (i, count) vstore3(vload3(i, velocities) + dt * fields[i].xyz, i, velocities);
}

static void drift(double dt, ulong count, global const Fault* fault,
                  global const double* velocities, global Body* bodies) {
  if (fault->happened) return;
  FOR_SHARE (i, count) {
    const Body body = bodies[i];
    bodies[i] = (Body)(body.xyz + dt * vload3(i, velocities), body.w);
  }
}

/// Items that race here all write the same.
static void detect_fault(long this_step, ulong count, global const Body* bodies,
                         global const double* velocities, global const Field* fields,
                         global Fault* fault) {
  FOR_SHARE (i, count) {
    const bool is_sound =
        all(isfinite(bodies[i].xyz) & isfinite(vload3(i, velocities)) & isfinite(fields[i].xyz));
    if (!is_sound && !fault->happened) {
      fault->step = this_step;
      fault->happened = 1;
    }
  }
}

static void add_fields(ulong count, global const Field* more, global Field* sums) {
  FOR_SHARE (i, count) sums[i] += more[i];
}

static void sum_integrals(ulong count, global const Body* bodies, global const double* velocities,
                          global const Field* fields, Sums sums) {
  double kinetic = 0;
  double potential = 0;
  double3 linear = 0;
  double3 angular = 0;
  FOR_SHARE (i, count) {
    const Body body = bodies[i];
    const double3 velocity = vload3(i, velocities);
    const double3 momentum = body.w * velocity;
    kinetic += dot(momentum, velocity) / 2;
    potential += body.w * fields[i].w / 2;
    linear += momentum;
    angular += cross(body.xyz, momentum);
  }
  const double members[] = {kinetic,  potential, linear.x,  linear.y,
                            linear.z, angular.x, angular.y, angular.z};
  contribute(sums, members, 8);
}

static void group_bodies(ulong count, global const uint* places, global const Body* bodies,
                         global Body* grouped) {
  FOR_SHARE (i, count) grouped[places[i]] = bodies[i];
}

static void ungroup_fields(ulong count, global const uint* places, global const Field* grouped,
                           global Field* fields) {
  FOR_SHARE (i, count) fields[i] = grouped[places[i]];
}
