#include "nbody/integrators/integrator.hpp"

namespace sparsec {

void Integrator::advance(Particles& particles, const Step& step) {
  if (scheme_ == Scheme::euler) {
    euler(particles, step);
  } else {
    leapfrog(particles, step);
  }
}

/// Symplectic Euler: first order.
void Integrator::euler(Particles& particles, const Step& step) {
  kick(particles, step.dt);
  drift(particles, step.dt);
  evaluate(particles, step);
}

/// Kick-drift-kick: second order, and reversible.
void Integrator::leapfrog(Particles& particles, const Step& step) {
  kick(particles, step.dt / 2);
  drift(particles, step.dt);
  evaluate(particles, step);
  kick(particles, step.dt / 2);
}

void Integrator::evaluate(Particles& particles, const Step& step) {
  if (step.aside) {
    gravity_->accelerate_aside(particles);
  } else {
    gravity_->accelerate(particles, step.potentials);
  }
  queue_->submit(kernels::DetectFault{step.number}, read(particles.bodies),
                 read(particles.velocities), read(particles.fields), read_write(particles.fault));
  ++evaluations_;
}

void Integrator::kick(Particles& particles, double dt) {
  queue_->submit(kernels::Kick{dt}, read(particles.fault), read(particles.fields),
                 read_write(particles.velocities));
}

void Integrator::drift(Particles& particles, double dt) {
  queue_->submit(kernels::Drift{dt}, read(particles.fault), read(particles.velocities),
                 read_write(particles.bodies));
}

}  // namespace sparsec
