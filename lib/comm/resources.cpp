#include "comm/resources.hpp"

#include <omp.h>

#include <array>
#include <cstdlib>
#include <set>

#include "runtime/memory_limit.hpp"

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

  const std::vector<MemoryLimit> limits = shared_memory_limits();
  std::vector<std::size_t> groups;
  groups.reserve(limits.size());
  for (const MemoryLimit& limit : limits) groups.push_back(hash_value(limit.group));
  groups = node.gather_lists<std::size_t>(groups);
  double in_reach = memory_share_ = own_memory_limit();
  for (const auto& [bytes, group] : limits) {
    const auto sharers = std::ranges::count(groups, hash_value(group));
    memory_share_ = std::min(memory_share_, bytes / static_cast<double>(sharers));
    in_reach = std::min(in_reach, bytes);
  }
  root_memory_ = world.max(world.is_root() ? in_reach : 0);
}

std::size_t Resources::cores_given() const {
  std::set<CpuSet> distinct;
  for (const Cores& cores : cores_by_rank_) distinct.insert(cores.begin(), cores.end());
  return distinct.size();
}

int Resources::default_threads() const {
  const auto count = static_cast<int>(cores().size());
  return std::getenv("OMP_NUM_THREADS") == nullptr ? count : std::min(count, omp_get_max_threads());
}

std::size_t Resources::choose_gpu(std::span<const Gpu> gpus) const {
  if (gpus.size() == 1) return 0;
  return divide_gpus(Topology::of_this_node(true), cores_by_rank_, gpus)[node_rank_];
}

NamedDevice Resources::take_gpu(const Communicator& world, const GpuRequest& request) const {
  const GpuSurvey survey = survey_gpus();
  if (request.may_go_without && world.any(survey.gpus.empty())) return {};
  NamedDevice gpu;
  world.agree([&] {
    if (survey.gpus.empty()) {
      throw request.refusal(fmt::format("there is no usable GPU on {}: {}", host_, survey.problem));
    }
    const std::size_t index = request.index ? *request.index : choose_gpu(survey.gpus);
    gpu = {open_gpu(index), survey.gpus.at(index).name};
  });
  return gpu;
}

}  // namespace sparsec
