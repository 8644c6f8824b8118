#pragma once

#include <memory>
#include <string>
#include <vector>

#include "driver/jobs/nbody_options.hpp"
#include "nbody/conservation.hpp"
#include "nbody/structure/structure.hpp"

namespace sparsec {

/// What an N-body run measures for diagnostics.csv, and what the log and the summary say of it.
class NbodyDiagnostics {
 public:
  /// The parts of a resumed run come from its checkpoint instead.
  NbodyDiagnostics(const Workplace& workplace, Queue& queue, const NbodyOptions& options,
                   std::vector<Part> parts, const Hdf5Reader* checkpoint);

  struct Row {
    std::int64_t step;
    double time;
    Integrals integrals{};
    std::vector<double> structure;
  };

  const std::string& columns() const { return columns_; }

  /// Starts to measure particles that have their potentials, if there is room. Unless it has parts
  /// to measure, it does not wait for the device.
  void measure(const Particles& particles, std::int64_t step, double time);
  bool has_room() const { return conservation_.has_room(); }
  std::vector<Row> collect();

  /// Takes this row as the one that errors are measured against.
  void start_from(const Row& row) { conservation_.set_initial(row.integrals); }

  /// Takes this row as the latest, and warns once if its energy error is too large.
  void accept(const Row& row);
  void add_latest(Diagnostics& diagnostics) const;

  /// Gives a hint if the latest row is so far from equilibrium that a file's G may be wrong.
  void doubt_units() const;

  /// Spent on the parts' structure.
  double seconds() const { return seconds_; }

  /// The latest row's energy error, in a few words.
  std::string describe() const;

  void fields(Archive& archive);
  void summarize(Summary& summary) const;

 private:
  bool has_external_fields() const { return !options_.external_fields.empty(); }
  bool is_judged_by_self_gravity() const {
    return has_external_fields() && conservation_.is_self_gravitating();
  }
  double energy_error() const { return std::abs(conservation_.energy_error(latest_.integrals)); }
  double self_energy_error() const {
    return std::abs(conservation_.self_energy_error(latest_.integrals));
  }
  std::string remedy() const;

  Workplace workplace_;
  Queue* queue_;
  NbodyOptions options_;
  std::vector<Part> parts_;
  Conservation conservation_;
  std::unique_ptr<Structure> structure_;  ///< null unless a part has a name
  std::string columns_;
  std::vector<Row> waiting_;
  Row latest_{};
  double seconds_ = 0;
  bool has_warned_ = false;
};

}  // namespace sparsec
