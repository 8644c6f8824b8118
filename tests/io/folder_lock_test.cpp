#include "io/folder_lock.hpp"

#include "tests/support/temporary_folder.hpp"

namespace sparsec::test {
namespace {

class Locking : public ::testing::Test {
 protected:
  static constexpr std::chrono::milliseconds beat{20};

  /// As it looks from here if the file system's locks do not reach across nodes.
  void write_from_another_node(int beats) const {
    OutputFile(own / lock_file_name)
        .write_at(0, fmt::format("job 7 on far-away\nbeat {}\n", beats));
  }

  TemporaryFolder folder;
  Path own = folder.path() / std::to_string(world().rank());
};

TEST_F(Locking, ASecondJobIsToldWhoHoldsTheFolderAndMayHaveItLater) {
  const auto second = [&] { FolderLock(own, "job 2", beat).require_held(); };
  {
    const FolderLock first(own, "job 1", beat);
    EXPECT_THAT(error_of(second), ::testing::HasSubstr("is in use by job 1 on "));
  }
  EXPECT_EQ(error_of(second), "");
}

TEST_F(Locking, LeavesNothingBehindInAFolderThatStayedEmpty) {
  FolderLock(own / "a" / "b/", "job 1", beat).require_held();
  EXPECT_FALSE(std::filesystem::exists(own));
}

TEST_F(Locking, AJobOnAnotherNodeHoldsTheFolderOnlyWhileItShowsLife) {
  std::filesystem::create_directory(own);
  write_from_another_node(0);
  {
    const std::jthread other([&](const std::stop_token& stop) {
      for (int beats = 1; !stop.stop_requested(); std::this_thread::sleep_for(beat)) {
        write_from_another_node(beats++);
      }
    });
    EXPECT_THAT(error_of([&] { FolderLock(own, "job 2").require_held(); }),
                ::testing::HasSubstr("is in use by job 7 on far-away"));
  }
  EXPECT_EQ(error_of([&] { FolderLock(own, "job 2", beat).require_held(); }), "");
}

}  // namespace
}  // namespace sparsec::test
