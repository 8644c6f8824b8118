#include "comm/session.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

const Communicator*& current_world() {
  static const Communicator* comm = nullptr;
  return comm;
}

std::shared_ptr<Device>& shared_opencl_device() {
  static std::shared_ptr<Device> device;
  return device;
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

std::shared_ptr<Device> opencl_device() {
  std::shared_ptr<Device>& device = shared_opencl_device();
  if (!device && !survey_opencl().gpus.empty()) device = open_opencl(0);
  return device;
}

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
    const bool failed = RUN_ALL_TESTS() != 0;
    test::shared_opencl_device().reset();  // before its driver's own statics end
    return comm.any(failed) ? ExitCode::failed : ExitCode::complete;
  });
}
