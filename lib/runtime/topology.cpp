#include "runtime/topology.hpp"

#include <hwloc.h>
#include <omp.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"

namespace sparsec {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap to_bitmap(std::span<const CpuSet> sets) {
  Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const CpuSet& cpus : sets) {
    for (const int cpu : cpus) hwloc_bitmap_set(bitmap.get(), cpu);
  }
  return bitmap;
}

CpuSet to_cpus(hwloc_const_bitmap_t bitmap) {
  CpuSet cpus;
  for (int cpu = hwloc_bitmap_first(bitmap); cpu >= 0; cpu = hwloc_bitmap_next(bitmap, cpu)) {
    cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace

std::string to_string(const CpuSet& cpus) {
  std::array<char, 1024> text{};
  hwloc_bitmap_list_snprintf(text.data(), text.size(), to_bitmap({&cpus, 1}).get());
  return text.data();
}

void Topology::Destroy::operator()(hwloc_topology* topology) const {
  hwloc_topology_destroy(topology);
}

Topology::Topology(bool with_devices) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw run_error("hwloc could not start");
  handle_.reset(topology);
  if (with_devices) {
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
  }
  // These plug-ins start vendor runtimes, which is slow and can replace signal handlers.
  for (const char* plugin : {"opencl", "gl", "cuda", "nvml", "rsmi", "levelzero"}) {
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, plugin);
  }
}

void Topology::load() {
  if (hwloc_topology_load(handle_.get()) != 0) throw run_error("hwloc could not read the topology");
}

Topology Topology::of_this_node(bool with_devices) {
  Topology topology(with_devices);
  topology.load();
  return topology;
}

Topology Topology::from_xml(const std::string& xml) {
  Topology topology(true);
  const int length = static_cast<int>(xml.size()) + 1;
  if (hwloc_topology_set_xmlbuffer(topology.handle_.get(), xml.c_str(), length) != 0) {
    throw run_error("hwloc could not read the described topology");
  }
  topology.load();
  return topology;
}

std::vector<CpuSet> Topology::cores_within(const CpuSet& cpus) const {
  const int depth = hwloc_get_type_or_below_depth(handle_.get(), HWLOC_OBJ_CORE);
  std::vector<CpuSet> cores;
  for (hwloc_obj_t core = hwloc_get_obj_by_depth(handle_.get(), depth, 0); core != nullptr;
       core = core->next_cousin) {
    CpuSet common;
    std::ranges::set_intersection(to_cpus(core->cpuset), cpus, std::back_inserter(common));
    if (!common.empty()) cores.push_back(common);
  }
  if (cores.empty()) cores.push_back(cpus);
  return cores;
}

CpuSet Topology::near_device(const std::string& bus_id) const {
  hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(handle_.get(), bus_id.c_str());
  const hwloc_obj* place = device == nullptr ? hwloc_get_root_obj(handle_.get())
                                             : hwloc_get_non_io_ancestor_obj(handle_.get(), device);
  return to_cpus(place->cpuset);
}

CpuSet Topology::all() const { return to_cpus(hwloc_topology_get_allowed_cpuset(handle_.get())); }

CpuSet Topology::allowed() const {
  // Under OMP_PLACES or OMP_PROC_BIND, OpenMP has already narrowed this thread to its first place.
  std::vector<CpuSet> places(omp_get_num_places());
  for (int place = 0; place < std::ssize(places); ++place) {
    places[place].resize(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, places[place].data());
  }
  const Bitmap mask = to_bitmap(places);
  if (places.empty() && hwloc_get_cpubind(handle_.get(), mask.get(), HWLOC_CPUBIND_THREAD) != 0) {
    return all();
  }
  return to_cpus(mask.get());
}

void Topology::bind(std::span<const CpuSet> cores, int threads, bool busy) const {
  // Binding only helps speed, so a refusal is no error.
  const auto bind_thread = [&](std::span<const CpuSet> to) {
    hwloc_set_cpubind(handle_.get(), to_bitmap(to).get(), HWLOC_CPUBIND_THREAD);
  };
  const bool one_each = busy && threads == std::ssize(cores);
#pragma omp parallel num_threads(threads)
  bind_thread(one_each ? cores.subspan(omp_get_thread_num(), 1) : cores);
}

}  // namespace sparsec
