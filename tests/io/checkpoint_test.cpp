#include "io/checkpoint.hpp"

#include "core/vec3.hpp"
#include "io/archive.hpp"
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
  void SetUp() override {
    State state{0.1, "a \"name\"", buffer_of(queue, share_of(points)), Buffer<float>(), {7, -8}};
    Hdf5Contents contents;
    Archive archive(world(), queue, contents);
    state.fields(archive);
    write_checkpoint(world(), path, contents);
  }

  std::string refusal_of(const std::string& bytes) const {
    const Path changed = folder.write("changed.hdf5", bytes);
    return error_of([&] { open_checkpoint(world(), changed); });
  }

  const std::vector<Vec3> points{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  Queue queue{1};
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
  for (std::size_t at = 0; at < whole.size(); at += 37) {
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

TEST_F(Checkpoint, TheListGoesByStepAndHoldsOnlyWholeCheckpoints) {
  for (const char* name :
       {"checkpoint_10.hdf5", "checkpoint_11.hdf5.partial", "checkpoint_x.hdf5"}) {
    folder.write(name, "");
  }
  EXPECT_THAT(list_checkpoints(folder.path()),
              ::testing::ElementsAre(path, checkpoint_path(folder.path(), 10)));
}

TEST(Checksum, SharesCombineToThePublishedCheckValue) {
  const TemporaryFolder folder;
  EXPECT_EQ(Checksum::of_file(world(), folder.write("digits", "123456789")),
            (Checksum{0xcbf43926, 9}));
}

}  // namespace
}  // namespace sparsec::test
