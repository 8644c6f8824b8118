#include "runtime/placement.hpp"

#include <numeric>

#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

using ::testing::ElementsAre;

/// Two sockets of four cores, each core with the hardware threads c and c + 8. The GPUs on buses 1
/// and 2 hang on socket 1, those on buses 3 and 4 on socket 0.
Topology two_sockets() {
  const auto open = [](const char* type, unsigned index, unsigned cpus, unsigned nodes) {
    return fmt::format(
        R"(<object type="{0}" os_index="{1}" cpuset="0x{2:08x}" complete_cpuset="0x{2:08x}" )"
        R"(nodeset="0x{3:08x}" complete_nodeset="0x{3:08x}">)",
        type, index, cpus, nodes);
  };
  const std::string close = "</object>\n";
  std::string xml = R"(<?xml version="1.0"?>)"
                    "\n"
                    R"(<topology version="2.0">)";
  xml += open("Machine", 0, 0xffff, 3);
  for (unsigned socket = 0; socket < 2; ++socket) {
    const unsigned cpus = 0x0f0fU << (4 * socket);
    const unsigned node = 1U << socket;
    xml += open("Package", socket, cpus, node);
    xml += open("NUMANode", socket, cpus, node) + close;
    for (unsigned core = 4 * socket; core < 4 * socket + 4; ++core) {
      xml += open("Core", core, 0x0101U << core, node);
      for (const unsigned cpu : {core, core + 8}) xml += open("PU", cpu, 1U << cpu, node) + close;
      xml += close;
    }
    for (const unsigned bus : {3 - 2 * socket, 4 - 2 * socket}) {
      xml += fmt::format(R"(<object type="PCIDev" pci_busid="0000:{:02x}:00.0" )"
                         R"(pci_type="0302 [10de:2330] [10de:16c1] a1"/>)",
                         bus);
    }
    xml += close;
  }
  return Topology::from_xml(xml + close + "</topology>\n");
}

CpuSet whole_node() {
  CpuSet cpus(16);
  std::iota(cpus.begin(), cpus.end(), 0);
  return cpus;
}

std::vector<std::string> cpus_by_rank(const std::vector<CpuSet>& allowed) {
  std::vector<std::string> lists;
  for (const Cores& cores : divide_cores(two_sockets(), allowed)) {
    lists.push_back(to_string(cpus_of(cores)));
  }
  return lists;
}

std::vector<int> buses_by_rank(const std::vector<CpuSet>& allowed, const std::vector<int>& buses) {
  std::vector<Gpu> gpus(buses.size());
  for (std::size_t k = 0; k < buses.size(); ++k)
    gpus[k].bus_id = fmt::format("0000:{:02x}:00.0", buses[k]);
  const Topology topology = two_sockets();
  std::vector<int> chosen;
  for (const std::size_t gpu : divide_gpus(topology, divide_cores(topology, allowed), gpus)) {
    chosen.push_back(buses[gpu]);
  }
  return chosen;
}

TEST(Placement, UnboundRanksSplitTheNodeBySocketAndKeepCoresWhole) {
  EXPECT_EQ(divide_cores(two_sockets(), std::vector(1, whole_node()))[0].size(), 8);
  EXPECT_THAT(cpus_by_rank({2, whole_node()}), ElementsAre("0-3,8-11", "4-7,12-15"));
  EXPECT_THAT(cpus_by_rank({3, whole_node()}), ElementsAre("0-1,8-9", "2-4,10-12", "5-7,13-15"));
}

TEST(Placement, RanksStayWithinWhatTheLauncherAllowed) {
  const CpuSet first{0, 1, 2, 3};
  const CpuSet second{4, 5, 6, 7};
  EXPECT_THAT(cpus_by_rank({first, second, first, second}),
              ElementsAre("0-1", "4-5", "2-3", "6-7"));
  EXPECT_THAT(cpus_by_rank({{0, 8}, {5}}), ElementsAre("0,8", "5"));
}

TEST(Placement, MoreRanksThanCoresShareThemEvenly) {
  EXPECT_THAT(cpus_by_rank({4, CpuSet{2, 3}}), ElementsAre("2", "2", "3", "3"));
}

TEST(Placement, EachRankGetsAGpuOfItsOwnSocket) {
  EXPECT_THAT(buses_by_rank({4, whole_node()}, {1, 2, 3, 4}), ElementsAre(3, 4, 1, 2));
  EXPECT_THAT(buses_by_rank({2, whole_node()}, {1, 2, 3, 4}), ElementsAre(3, 1));
  EXPECT_THAT(buses_by_rank({8, whole_node()}, {1, 2, 3, 4}), ElementsAre(3, 4, 3, 4, 1, 2, 1, 2));
}

TEST(Placement, AFarGpuIsBetterThanASharedOne) {
  EXPECT_THAT(buses_by_rank({2, whole_node()}, {1, 2}), ElementsAre(2, 1));
  EXPECT_THAT(buses_by_rank({{0}, {1}, {2}}, {1, 3, 4}), ElementsAre(3, 4, 1));
}

TEST(Placement, GpusThatHwlocDoesNotKnowAreDealtInTurn) {
  EXPECT_THAT(buses_by_rank({3, whole_node()}, {8, 9}), ElementsAre(8, 9, 8));
}

}  // namespace
}  // namespace sparsec::test
