#include "io/checkpoint.hpp"

#include <numeric>
#include <ranges>

#include "core/vec3.hpp"
#include "io/archive.hpp"
#include "io/checkpoint_store.hpp"
#include "io/checksum.hpp"
#include "tests/support/temporary_folder.hpp"

namespace sparsec::test {
namespace {

using ::testing::HasSubstr;

struct State {
  double time = 0;
  std::string name;
  Buffer<Vec3> points;
  Buffer<float> nothing;
  std::vector<std::int64_t> list;

  void fields(Archive& archive) {
    archive.value("time", time);
    archive.value("name", name);
    archive.rows<double>("points", points);
    archive.rows<float>("nothing", nothing);
    archive.list<std::int64_t>("list", list);
  }
};

class Checkpoint : public ::testing::Test {
 protected:
  void SetUp() override { save(9); }

  Hdf5Contents contents_of(State& state) {
    Hdf5Contents contents;
    Archive archive(world(), queue, contents, Archive::Saving::copies);
    state.fields(archive);
    return contents;
  }

  void save(std::int64_t step) {
    CheckpointStore store(world(), folder.path(), 2);
    store.begin(step, contents_of(saved));
    store.finish();
  }

  std::string refusal_of(const std::string& bytes) const {
    const Path changed = folder.write("changed.hdf5", bytes);
    return error_of([&] { open_checkpoint(world(), changed); });
  }

  const std::vector<Vec3> points{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  Queue queue{1};
  State saved{0.1, "a \"name\"", buffer_of(queue, share_of(points)), Buffer<float>(), {7, -8}};
  TemporaryFolder folder;
  Path path = checkpoint_path(folder.path(), 9);
};

TEST_F(Checkpoint, RestoresEveryFieldUnderAnotherSplit) {
  const bool is_last = world().rank() == world().size() - 1;
  State state{.points = Buffer<Vec3>(is_last ? points.size() : 0)};
  const auto reader = open_checkpoint(world(), path);
  Archive archive(world(), queue, *reader);
  state.fields(archive);
  EXPECT_EQ(state.time, 0.1);
  EXPECT_EQ(state.name, "a \"name\"");
  EXPECT_EQ(values_of(queue, state.points), is_last ? points : std::vector<Vec3>());
  EXPECT_THAT(state.list, ::testing::ElementsAre(7, -8));
}

TEST_F(Checkpoint, AFlippedBitAnywhereIsNoticed) {
  const std::string whole(MappedFile(path).contents());
  const std::size_t stride = std::getenv("SPARSEC_TEST_LARGE") == nullptr ? 37 : 1;
  for (std::size_t at = 0; at < whole.size(); at += stride) {
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    EXPECT_THAT(refusal_of(damaged), HasSubstr("damaged")) << at;
  }
  EXPECT_THAT(refusal_of(whole.substr(0, whole.size() - 1)), HasSubstr("damaged"));
  EXPECT_THAT(refusal_of(""), HasSubstr("damaged"));
  EXPECT_EQ(refusal_of(whole), "");
}

TEST_F(Checkpoint, ANewerFormatIsRefusedAsSuch) {
  std::string newer(MappedFile(path).contents());
  newer[newer.find("version ") + 8] = '7';
  EXPECT_THAT(refusal_of(newer), HasSubstr("has checkpoint format 7"));
}

TEST_F(Checkpoint, TheNewestThatIsWholeIsFoundByItsStep) {
  save(10);
  for (const char* name : {"checkpoint_100.hdf5", "checkpoint_20.hdf5",
                           "checkpoint_300.hdf5.partial", "checkpoint_x.hdf5"}) {
    folder.write(name, "");
  }
  const auto [whole, damaged] = find_newest_checkpoint(world(), folder.path());
  EXPECT_EQ(whole->path(), checkpoint_path(folder.path(), 10));
  EXPECT_THAT(damaged, ::testing::ElementsAre(checkpoint_path(folder.path(), 100),
                                              checkpoint_path(folder.path(), 20)));
}

TEST_F(Checkpoint, HoldsTheStateOfItsBeginningAndHasNoNameUntilItsEnd) {
  CheckpointStore store(world(), folder.path(), 2);
  store.begin(10, contents_of(saved));
  std::ranges::fill(queue.on_host(write(saved.points)), Vec3{});
  EXPECT_EQ(find_newest_checkpoint(world(), folder.path()).whole->path(), path);
  store.finish();

  State state{.points = Buffer<Vec3>(saved.points.size())};
  const auto newest = find_newest_checkpoint(world(), folder.path()).whole;
  Archive archive(world(), queue, *newest);
  state.fields(archive);
  EXPECT_EQ(newest->path(), checkpoint_path(folder.path(), 10));
  EXPECT_EQ(values_of(queue, state.points), share_of(points));
}

TEST_F(Checkpoint, OneThatIsGivenUpLeavesTheOthersAndNothingElse) {
  CheckpointStore(world(), folder.path(), 1).begin(10, contents_of(saved));
  world().any(false);
  const std::filesystem::directory_iterator entries(folder.path());
  EXPECT_THAT(std::vector<Path>(begin(entries), end(entries)), ::testing::ElementsAre(path));
}

TEST_F(Checkpoint, TakesTheSettingsOfAThousandParts) {
  saved.name.assign(500'000, 'x');
  save(10);
  const auto reader = open_checkpoint(world(), checkpoint_path(folder.path(), 10));
  EXPECT_TRUE(reader->value<std::string>("", "name") == saved.name);
}

TEST_F(Checkpoint, ADataSetMayPassFourGibibytes) {
  if (std::getenv("SPARSEC_TEST_LARGE") == nullptr)
    GTEST_SKIP() << "needs 5 GB, and as much on disk; set SPARSEC_TEST_LARGE";
  const Partition split = Partition::even((GlobalIndex{1} << 29) + 1001, world().size());
  Buffer<std::int64_t> numbers(split.count(world().rank()));
  const auto own = queue.on_host(write(numbers));
  std::iota(own.begin(), own.end(), split.begin(world().rank()));
  Hdf5Contents contents;
  Archive(world(), queue, contents, Archive::Saving::views).rows<std::int64_t>("numbers", numbers);
  Hdf5Write(world(), path, contents, checkpoint_seal).finish();

  std::ranges::fill(own, 0);
  const auto reader = open_checkpoint(world(), path);
  Archive(world(), queue, *reader).rows<std::int64_t>("numbers", numbers);
  EXPECT_TRUE(std::ranges::equal(
      own, std::views::iota(split.begin(world().rank()), split.end(world().rank()))));
}

TEST(Checksum, SharesCombineToThePublishedCheckValue) {
  const TemporaryFolder folder;
  EXPECT_EQ(Checksum::of_file(world(), folder.write("digits", "123456789")),
            (Checksum{0xcbf43926, 9}));
}

}  // namespace
}  // namespace sparsec::test
