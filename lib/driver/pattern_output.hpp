#pragma once

#include <optional>

#include "driver/simulation.hpp"
#include "sparse/partition/pattern_sketch.hpp"

namespace sparsec {

/// The picture of a run's matrix. It is taken before the solver consumes the matrix, and waits here
/// until the output folder is ready. A job with no such folder takes none.
class PatternOutput {
 public:
  PatternOutput(const Workplace& workplace, const PatternRows& rows) {
    if (workplace.pattern_file) sketch_ = sketch_of(rows);
  }

  /// Only the first call writes. All ranks make it together.
  void write_once(const Workplace& workplace) {
    if (!sketch_ || !workplace.pattern_file) return;
    const ScopedTimer timer(workplace.seconds->output);
    write_sketch(*workplace.comm, *workplace.pattern_file, *sketch_);
    sketch_.reset();
  }

 private:
  std::optional<PatternSketch> sketch_;
};

}  // namespace sparsec
