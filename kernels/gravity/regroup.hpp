// Between the particles' own order and another, in which particle i stands at places[i].
#pragma once

#include "core/sizes.hpp"
#include "kernels/context.hpp"
#include "kernels/gravity/body.hpp"

namespace sparsec::kernels {

struct GroupBodies {
  static constexpr const char* name = "group bodies";

  struct Views {
    In<LocalIndex> places;
    In<Body> bodies;
    Out<Body> grouped;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

struct UngroupFields {
  static constexpr const char* name = "ungroup fields";

  struct Views {
    In<LocalIndex> places;
    In<Field> grouped;
    Out<Field> fields;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
  void run(const OpenCl& device, Views v) const;
};

}  // namespace sparsec::kernels
