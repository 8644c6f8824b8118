#include "nbody/files/snapshot.hpp"

#include "io/hdf5_reader.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tests/support/typed_particles.hpp"

namespace sparsec::test {
namespace {

template <class Number, class T = Number>
std::vector<T> rows_of(const Hdf5Reader& file, int type, std::string_view name) {
  const std::string path = fmt::format("PartType{}/{}", type, name);
  std::vector<T> rows(file.row_count(path));
  file.read_rows(path, RowShape::of<Number, T>(), 0, std::as_writable_bytes(std::span(rows)));
  return rows;
}

void expect_group(const Hdf5Reader& file, int type, std::vector<Particle> all) {
  std::erase_if(all, [&](const Particle& particle) { return particle.label.type != type; });
  ASSERT_EQ(file.has(fmt::format("PartType{}", type)), !all.empty());
  if (all.empty()) return;
  const auto holds = [&](const auto& rows, auto member) {
    return std::ranges::equal(rows, all, {}, {}, member);
  };
  EXPECT_TRUE(holds(rows_of<std::uint64_t>(file, type, "ParticleIDs"), &Particle::id));
  EXPECT_TRUE(holds(rows_of<double, Vec3>(file, type, "Coordinates"), &Particle::position));
  EXPECT_TRUE(holds(rows_of<double, Vec3>(file, type, "Velocities"), &Particle::velocity));
  EXPECT_TRUE(holds(rows_of<double>(file, type, "Masses"), &Particle::mass));
  EXPECT_TRUE(holds(rows_of<double>(file, type, "Potential"), &Particle::mass));
}

TEST(Snapshot, EachTypeIsSortedByIdWhateverTheOrderAndTheSplit) {
  const TemporaryFolder folder;
  const Path path = folder.path() / "snapshot.hdf5";
  Queue queue(test_threads());
  for (const std::size_t count : {2, 7, 1000}) {
    for (const std::uint64_t spacing : {1ULL, 18000000000000001ULL}) {
      std::vector<Particle> all = typed_particles(count);
      for (Particle& particle : all) {
        particle.id = (particle.id - 1) * spacing;
        particle.velocity = 2 * particle.position;
      }
      for (const std::vector<Particle>& own : {share_of(all), scattered(all)}) {
        Particles particles(queue, own);
        std::ranges::transform(own, queue.on_host(write(particles.fields)).begin(),
                               [](const Particle& p) { return Field{{}, p.mass}; });
        write_snapshot(world(), queue, path, particles, 0, {}, {.with_potential = true});
        const Hdf5Reader file(path);
        for (int type = 0; type < particle_types; ++type) expect_group(file, type, all);
      }
    }
  }
}

}  // namespace
}  // namespace sparsec::test
