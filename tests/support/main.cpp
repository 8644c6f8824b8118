#include "comm/session.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

const Communicator*& current_world() {
  static const Communicator* comm = nullptr;
  return comm;
}

/// All that ranks other than the root print.
class FailurePrinter : public ::testing::EmptyTestEventListener {
 public:
  void OnTestPartResult(const ::testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "on rank " << world().rank() << ": " << result << '\n';
  }
};

}  // namespace

const Communicator& world() { return *current_world(); }

std::shared_ptr<Device> gpu() { return survey_gpus().gpus.empty() ? nullptr : open_gpu(0); }

}  // namespace sparsec::test

int main(int argc, char** argv) {
  using namespace sparsec;
  ::testing::InitGoogleMock(&argc, argv);
  return run_with_mpi([](const Communicator& comm) {
    test::current_world() = &comm;
    if (!comm.is_root()) {
      auto& listeners = ::testing::UnitTest::GetInstance()->listeners();
      const std::unique_ptr<::testing::TestEventListener> removed(
          listeners.Release(listeners.default_result_printer()));
      listeners.Append(std::make_unique<test::FailurePrinter>().release());
    }
    return comm.any(RUN_ALL_TESTS() != 0) ? ExitCode::failed : ExitCode::complete;
  });
}
