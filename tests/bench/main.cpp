#include "comm/resources.hpp"
#include "comm/session.hpp"
#include "core/random.hpp"
#include "sparse/models/model.hpp"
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

MatrixRows<double> full_stencil(GlobalIndex side) {
  MatrixRows<double> matrix{Partition::even(side * side * side, 1), 0, {0}};
  const auto inside = [&](GlobalIndex at) { return at >= 0 && at < side; };
  for (GlobalIndex row = 0; row < matrix.partition.total(); ++row) {
    for (GlobalIndex k = 0; k < 27; ++k) {
      const GlobalIndex x = row % side + k % 3 - 1;
      const GlobalIndex y = row / side % side + k / 3 % 3 - 1;
      const GlobalIndex z = row / side / side + k / 9 - 1;
      if (inside(x) && inside(y) && inside(z)) matrix.columns.push_back((z * side + y) * side + x);
    }
    matrix.row_starts.push_back(matrix.columns.size());
  }
  matrix.values.resize(matrix.columns.size());
  return matrix;
}

}  // namespace

const Communicator& world() {
  if (setting().world == nullptr) throw run_error("MPI has not started");
  return *setting().world;
}

std::unique_ptr<Queue> open_queue(benchmark::State& state, Worker worker) {
  if (worker == Worker::cpu) return std::make_unique<Queue>(setting().threads);
  if (!survey_gpus().gpus.empty()) return std::make_unique<Queue>(setting().threads, open_gpu(0));
  state.SkipWithError("there is no GPU");
  return nullptr;
}

MatrixRows<double> random_stencil(GlobalIndex side, int points) {
  MatrixRows<double> matrix = points == 7
                                  ? model_matrix<double>(world(), {"poisson", {side, side, side}})
                                  : full_stencil(side);
  RandomStream random(1, 1);
  for (double& value : matrix.values) value = random.uniform() - 0.5;
  return matrix;
}

}  // namespace sparsec::bench

int main(int argc, char** argv) {
  using namespace sparsec;
  benchmark::Initialize(&argc, argv);
  return run_with_mpi([](const Communicator& comm) {
    const Resources resources(comm);
    bench::setting() = {&comm, resources.default_threads()};
    resources.bind(resources.default_threads(), true);
    benchmark::RunSpecifiedBenchmarks();
    return ExitCode::complete;
  });
}
