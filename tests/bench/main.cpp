#include "comm/resources.hpp"
#include "comm/session.hpp"
#include "runtime/opencl.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

struct Setting {
  const Communicator* world = nullptr;
  int threads = 1;
};

Setting& setting() {
  static Setting current;
  return current;
}

}  // namespace

const Communicator& world() {
  if (setting().world == nullptr) throw run_error("MPI has not started");
  return *setting().world;
}

std::unique_ptr<Queue> open_queue(benchmark::State& state, Worker worker) {
  if (worker == Worker::cpu) return std::make_unique<Queue>(setting().threads);
  const bool is_cuda = worker == Worker::cuda;
  if (const GpuSurvey survey = is_cuda ? survey_gpus() : survey_opencl(); survey.gpus.empty()) {
    state.SkipWithError(survey.problem.c_str());
    return nullptr;
  }
  return std::make_unique<Queue>(setting().threads, is_cuda ? open_gpu(0) : open_opencl(0));
}

}  // namespace sparsec::bench

int main(int argc, char** argv) {
  using namespace sparsec;
  benchmark::Initialize(&argc, argv);
  return run_with_mpi([](const Communicator& comm) {
    const Resources resources(comm);
    bench::setting() = {&comm, resources.default_threads()};
    resources.bind(resources.default_threads(), true);
    bench::register_layouts();
    bench::register_products();
    benchmark::RunSpecifiedBenchmarks();
    return ExitCode::complete;
  });
}
