// From the settings of `particles.model` to its particles.
#pragma once

#include <vector>

#include "driver/config/settings.hpp"
#include "nbody/particles.hpp"

namespace sparsec {

/// Checks the model's keys, and gives defaults to those that depend on others.
void complete_model_settings(Settings& settings);

/// This rank's share.
std::vector<Particle> make_model(const Communicator& comm, const Settings& settings);

}  // namespace sparsec
