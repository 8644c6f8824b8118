#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

struct hwloc_topology;

namespace sparsec {

/// Hardware threads, by the operating system's numbers, in rising order.
using CpuSet = std::vector<int>;

/// Such as "0-3,8".
std::string to_string(const CpuSet& cpus);

/// A node's cores and PCI devices, as hwloc sees them.
class Topology {
 public:
  /// Looking for PCI devices takes time, so it is done only on request.
  static Topology of_this_node(bool with_devices);
  static Topology from_xml(const std::string& xml);

  /// The cores that have a hardware thread in `cpus`, each cut down to those threads. Cores that
  /// share a cache or a socket are next to each other.
  std::vector<CpuSet> cores_within(const CpuSet& cpus) const;

  /// The hardware threads nearest to a PCI device; all of them if it is not known.
  CpuSet near_device(const std::string& bus_id) const;

  /// The hardware threads that the system lets this job use.
  CpuSet all() const;

  /// The hardware threads that the launcher left to this process.
  CpuSet allowed() const;

  /// Confines this process's threads to `cores`. If they will be `busy` and there is one per core,
  /// each gets its own. Idle ones are left to move, or the main threads of several small runs on
  /// one node would all crowd onto its first core.
  void bind(std::span<const CpuSet> cores, int threads, bool busy) const;

 private:
  struct Destroy {
    void operator()(hwloc_topology* topology) const;
  };

  explicit Topology(bool with_devices);
  void load();

  std::unique_ptr<hwloc_topology, Destroy> handle_;
};

}  // namespace sparsec
