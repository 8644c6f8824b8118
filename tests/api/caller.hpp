// The library's tests are its callers: they link the shared library, and use only its headers.
#pragma once

#include <stdexcept>

#include "sparsec/context.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {

/// Where the work is to be done, and where the caller keeps its arrays.
class AsCaller : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "cpu" && !gpu()) GTEST_SKIP() << survey_gpus().problem;
    if (GetParam().starts_with("gpu_arrays")) memory_ = gpu();
  }

  Context context() const {
    return {GetParam().ends_with("cuda") ? "cuda" : "cpu", test_threads()};
  }

  /// These elements, in the caller's memory. They live until the test ends.
  template <class T>
  std::span<T> array_of(const std::vector<T>& elements) {
    const std::size_t bytes = elements.size() * sizeof(T);
    if (!memory_ || bytes == 0) {
      const auto copy = std::make_shared<std::vector<T>>(elements);
      arrays_.push_back(copy);
      return *copy;
    }
    arrays_.emplace_back(memory_->allocate(Memory::device, bytes),
                         [device = memory_](void* data) { device->release(Memory::device, data); });
    // Not waited for: the library must do that.
    memory_->copy(upload_stream, arrays_.back().get(), elements.data(), bytes);
    return {static_cast<T*>(arrays_.back().get()), elements.size()};
  }

  template <class T>
  std::vector<T> elements_of(std::span<T> array) {
    if (!memory_ || array.empty()) return {array.begin(), array.end()};
    std::vector<T> elements(array.size());
    // A copy into memory that is not pinned is complete when it returns.
    memory_->copy(download_stream, elements.data(), array.data(), array.size_bytes());
    return elements;
  }

 private:
  std::shared_ptr<Device> memory_;
  std::vector<std::shared_ptr<void>> arrays_;
};

/// The message with which `action` refuses its input, or nothing.
template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "";
}

/// Of `count` things, rank 1 has none, and the others have more the later they come.
inline Partition uneven_split(GlobalIndex count) {
  std::vector<GlobalIndex> counts(world().size());
  for (int rank = 2; rank < world().size(); ++rank) counts[rank] = count * rank / 16 / 6 * 6;
  counts[0] = count - Partition(counts).total();
  return Partition(counts);
}

}  // namespace sparsec::test

#define SPARSEC_AS_EACH_CALLER(Suite)                                                             \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                               \
                           ::testing::Values("cpu", "cuda", "gpu_arrays_cpu", "gpu_arrays_cuda"), \
                           [](const auto& test) { return test.param; })
