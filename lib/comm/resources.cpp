#include "comm/resources.hpp"

#include <omp.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <set>

namespace sparsec {

Resources::Resources(const Communicator& world) : topology_(Topology::of_this_node(false)) {
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  host_ = name.data();

  const Communicator node = world.node();
  const CpuSet mine = topology_.allowed();
  const Partition lists = node.partition_of(mine.size());
  const std::vector<int> all = node.gather_lists<int>(mine);
  std::vector<CpuSet> allowed(node.size());
  for (int rank = 0; rank < node.size(); ++rank) {
    allowed[rank].assign(all.begin() + lists.begin(rank), all.begin() + lists.end(rank));
  }
  cores_by_rank_ = divide_cores(topology_, allowed);
  node_rank_ = node.rank();
  cores_present_ = topology_.cores_within(topology_.all()).size();
}

std::size_t Resources::cores_given() const {
  std::set<CpuSet> distinct;
  for (const Cores& cores : cores_by_rank_) distinct.insert(cores.begin(), cores.end());
  return distinct.size();
}

double Resources::memory_share() const {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (double limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    bytes = std::min(bytes, limit);
  }
  return bytes / static_cast<double>(cores_by_rank_.size());
}

int Resources::default_threads() const {
  const auto count = static_cast<int>(cores().size());
  return std::getenv("OMP_NUM_THREADS") == nullptr ? count : std::min(count, omp_get_max_threads());
}

std::size_t Resources::choose_gpu(std::span<const Gpu> gpus) const {
  if (gpus.size() == 1) return 0;
  return divide_gpus(Topology::of_this_node(true), cores_by_rank_, gpus)[node_rank_];
}

}  // namespace sparsec
