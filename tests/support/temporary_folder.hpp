#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "io/files.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {

/// One folder for all ranks.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::temp_directory_path() / "sparsec-XXXXXX";
    world().on_root([&] {
      if (mkdtemp(name.data()) == nullptr) throw run_error("cannot make {}", name);
    });
    path_ = world().broadcast(name);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    MPI_Barrier(world().handle());
    std::error_code ignored;
    if (world().is_root()) std::filesystem::remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }

  Path write(const std::string& name, std::string_view contents) const {
    MPI_Barrier(world().handle());
    world().on_root([&] {
      OutputFile file(path_ / name);
      file.truncate(0);
      file.write_at(0, contents);
    });
    return path_ / name;
  }

 private:
  Path path_;
};

}  // namespace sparsec::test
