#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "nbody/particles.hpp"

namespace sparsec {

struct FaultReport {
  std::int64_t step;
  std::string cause;  ///< names the particles, and a remedy
};

/// The earliest step in which a value stopped being finite on any rank, if there was one.
std::optional<FaultReport> find_fault(const Communicator& comm, Queue& queue,
                                      const Particles& particles);

}  // namespace sparsec
