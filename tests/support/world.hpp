// What every unit test may use. All tests run on any number of ranks.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "runtime/opencl.hpp"
#include "runtime/queue.hpp"

namespace sparsec::test {

const Communicator& world();

/// This rank's even share of a list that every rank has.
template <class T>
std::vector<T> share_of(const std::vector<T>& all) {
  const Partition partition = Partition::even(std::ssize(all), world().size());
  return {all.begin() + partition.begin(world().rank()),
          all.begin() + partition.end(world().rank())};
}

template <class T>
std::vector<T> values_of(Queue& queue, const Buffer<T>& buffer) {
  const auto view = queue.fetch(buffer);
  return {view.begin(), view.end()};
}

/// The message of the Error that `action` throws, or nothing if it throws none.
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

/// Null if there is no GPU.
std::shared_ptr<Device> gpu();

/// Null if there is none. All tests share it, and so what it has compiled.
std::shared_ptr<Device> opencl_device();

/// Several, so that races show; one where many ranks must share few cores.
inline int test_threads() { return world().size() == 1 ? 3 : 1; }

/// A fixture whose tests run once on each kind of worker.
class OnEachBackend : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda" && !gpu()) GTEST_SKIP() << survey_gpus().problem;
    if (GetParam() == "opencl" && !opencl_device()) GTEST_SKIP() << survey_opencl().problem;
    const auto device = GetParam() == "cuda" ? gpu : opencl_device;
    queue_ = std::make_unique<Queue>(test_threads(), GetParam() == "cpu" ? nullptr : device());
  }

  Queue& queue() { return *queue_; }

  /// Whether there is the speed for sizes that fill a GPU. An OpenCL device may be a CPU.
  bool is_on_gpu() { return queue().has_device() && gpu() != nullptr; }

 private:
  std::unique_ptr<Queue> queue_;
};

}  // namespace sparsec::test

#define SPARSEC_ON_EACH_BACKEND(Suite)                                          \
  using Suite = ::sparsec::test::OnEachBackend;                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values("cpu", "cuda", "opencl"), \
                           [](const auto& test) { return test.param; })
