#include <numeric>
#include <random>

#include "kernels/particles/motion.hpp"
#include "kernels/primitives/elements.hpp"
#include "kernels/primitives/loops_cpu.hpp"
#include "kernels/primitives/scan.hpp"
#include "runtime/compact.hpp"
#include "runtime/keyed_order.hpp"
#include "tests/support/plain_gravity.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

constexpr std::array<std::size_t, 7> awkward_sizes{0, 1, 31, 2048, 2049, 10007, 300001};

std::vector<LocalIndex> random_below(LocalIndex limit, std::size_t count) {
  std::mt19937 random(count);
  std::vector<LocalIndex> values(count);
  for (LocalIndex& value : values) value = random() % limit;
  return values;
}

SPARSEC_ON_EACH_BACKEND(Primitives);

TEST_P(Primitives, ScanEqualsARunningSum) {
  for (const std::size_t size : awkward_sizes) {
    const auto counts = random_below(9, size);
    Buffer<LocalIndex> offsets(size);
    Buffer<LocalIndex> total(1);
    queue().submit(kernels::ExclusiveScan{}, read(buffer_of(queue(), counts)), write(offsets),
                   write(total));
    std::vector<LocalIndex> expected(size);
    std::exclusive_scan(counts.begin(), counts.end(), expected.begin(), 0U);
    EXPECT_EQ(values_of(queue(), offsets), expected);
    EXPECT_EQ(queue().fetch(total)[0], std::accumulate(counts.begin(), counts.end(), 0U));
  }
}

TEST_P(Primitives, SortingByKeyEqualsAStableSort) {
  for (const std::size_t size : awkward_sizes) {
    for (const std::uint64_t scale : {0x1ULL, 0x101ULL, 0x12345678901234ULL}) {
      const auto digits = random_below(1000, size);
      std::vector<std::uint64_t> keys(size);
      std::ranges::transform(digits, keys.begin(), [&](LocalIndex d) { return d * scale; });
      std::vector<LocalIndex> order(size);
      std::iota(order.begin(), order.end(), 0);
      KeyedOrder keyed(size);
      queue().assign(keyed.keys, keys);
      queue().assign(keyed.order, order);
      keyed.sort(queue(), 999 * scale);

      std::ranges::stable_sort(order, {}, [&](LocalIndex i) { return keys[i]; });
      std::ranges::sort(keys);
      EXPECT_EQ(values_of(queue(), keyed.keys), keys);
      EXPECT_EQ(values_of(queue(), keyed.order), order);
    }
  }
}

TEST_P(Primitives, CompactionSizesItsOutputByTheData) {
  for (const std::size_t size : awkward_sizes) {
    for (const LocalIndex limit : {1, 2}) {
      const auto flags = random_below(limit, size);
      std::vector<LocalIndex> expected;
      for (LocalIndex i = 0; i < size; ++i) {
        if (flags[i] == 1) expected.push_back(i);
      }
      EXPECT_EQ(values_of(queue(), compact(queue(), buffer_of(queue(), flags))), expected);
    }
  }
}

TEST_P(Primitives, CopyAndClearReachEveryElement) {
  for (const std::size_t size : awkward_sizes) {
    const auto values = random_below(1000, size);
    Buffer<LocalIndex> source = buffer_of(queue(), values);
    Buffer<LocalIndex> copy(size);
    queue().submit(kernels::Copy<LocalIndex>{}, read(source), write(copy));
    queue().submit(kernels::Clear<LocalIndex>{}, write(source));
    EXPECT_EQ(values_of(queue(), copy), values);
    EXPECT_EQ(values_of(queue(), source), std::vector<LocalIndex>(size, 0));
  }
}

TEST(CpuLoops, AnExceptionOnAnyThreadReachesTheCaller) {
  const kernels::Cpu cpu{3, nullptr, nullptr};
  const auto fail_last = [](std::size_t i) {
    if (i == 999) throw std::bad_alloc();
  };
  EXPECT_THROW(kernels::for_each_piece(cpu, 1000, fail_last), std::bad_alloc);
  EXPECT_THROW(kernels::for_each_heavy(cpu, 1000, fail_last), std::bad_alloc);
}

TEST_P(Primitives, IntegralsEqualAPlainSum) {
  for (const std::size_t size : awkward_sizes) {
    const auto bodies = random_bodies(size);
    std::vector<Vec3> velocities;
    std::vector<Field> fields;
    kernels::Integrals expected{};
    for (const Body& other : random_bodies(size, 2)) {
      const auto [r, m] = bodies[fields.size()];
      const Vec3 v = velocities.emplace_back(other.position);
      fields.push_back({{}, -other.mass});
      expected.kinetic_energy += m * (v.x * v.x + v.y * v.y + v.z * v.z) / 2;
      expected.potential_energy -= m * other.mass / 2;
      expected.momentum.y += m * v.y;
      expected.angular_momentum.z += m * (r.x * v.y - r.y * v.x);
    }
    auto history = buffer_of(queue(), std::vector<kernels::Integrals>(2));
    queue().submit(kernels::SumIntegrals{1}, read(buffer_of(queue(), bodies)),
                   read(buffer_of(queue(), velocities)), read(buffer_of(queue(), fields)),
                   read_write(history));
    const kernels::Integrals sums = queue().fetch(history)[1];
    const double tolerance = 1e-13 * static_cast<double>(size);
    EXPECT_NEAR(sums.kinetic_energy, expected.kinetic_energy, tolerance);
    EXPECT_NEAR(sums.potential_energy, expected.potential_energy, tolerance);
    EXPECT_NEAR(sums.momentum.y, expected.momentum.y, tolerance);
    EXPECT_NEAR(sums.angular_momentum.z, expected.angular_momentum.z, tolerance);
  }
}

}  // namespace
}  // namespace sparsec::test
