// Random tasks, recordings and host accesses, on whole buffers, slices and both layouts of records.
#include <random>

#include "kernels/particles/motion.hpp"
#include "kernels/primitives/elements.hpp"
#include "tests/runtime/plain_queue.hpp"
#include "tests/support/simulated_device.hpp"
#include "tests/support/world.hpp"

namespace sparsec::test {
namespace {

/// It has a body for the CPU alone.
struct Scramble {
  static constexpr const char* name = "scramble";

  struct Views {
    kernels::In<Field> source;
    kernels::Out<Field> target;
  };
  static double of(double value) { return std::fmod(3 * value + 1, 1009); }
  static void run(const kernels::Cpu& /*cpu*/, Views v) {
    for (std::size_t i = 0; i < v.target.size(); ++i) v.target[i] = {{}, of(v.source[i].potential)};
  }
};

/// A buffer or a slice that a task may be given now.
struct Operand {
  Buffer<Field> cells;
  PlainUse plain;
  bool is_writable = true;

  PlainUse used(bool reads, bool writes) const {
    return {plain.datum, plain.array, plain.first, plain.units, reads, writes};
  }
};

struct Datum {
  Datum(std::size_t unit, bool has_columns) : rows(4 * unit) {
    plain.values.resize(8 * unit);
    for (std::size_t k = 0; k < (has_columns ? 3 : 1); ++k) {
      const std::size_t units = k == PlainDatum::rows ? 8 : 4;
      plain.arrays.emplace_back(units);
      arrays.push_back({k == PlainDatum::rows ? Buffer<Field>(rows.storage().shared_from_this())
                                              : Buffer<Field>(units * unit),
                        {&plain, k, 0, units}});
    }
    if (has_columns) layouts.emplace(rows, arrays[1].cells, arrays[2].cells);
  }

  Buffer<std::array<Field, 2>> rows;
  PlainDatum plain;
  std::vector<Operand> arrays;
  std::optional<Records> layouts;
  std::optional<Split> split;
  std::vector<Operand> slices;
};

class RandomGraph {
 public:
  RandomGraph(Queue& queue, unsigned seed, std::size_t unit, SimulatedDevice* simulated = nullptr)
      : queue_(&queue),
        random_(seed),
        unit_(unit),
        simulated_(simulated),
        plain_(unit, sizeof(Field)) {
    plain_.traffic = queue.profile().traffic;
    for (auto& datum : data_) replace(datum);
  }

  void run(int actions) {
    for (int action = 0; action < actions; ++action) act();
    for (auto& datum : data_) join(*datum);
    for (Operand* operand : operands()) check(*operand);

    const Traffic& traffic = queue_->profile().traffic;
    EXPECT_EQ(traffic.bytes_to_device, plain_.traffic.bytes_to_device);
    EXPECT_EQ(traffic.bytes_to_host, plain_.traffic.bytes_to_host);
    EXPECT_EQ(traffic.conversions, plain_.traffic.conversions);
  }

 private:
  enum class Kind { add, copy, clear, scramble };
  struct Operation {
    Kind kind;
    Operand* from;
    Operand* to;
  };

  void act() {
    const auto kind = random_() % 40;
    auto& datum = one_of(data_);
    if (kind < 2) {
      check(any_operand());
    } else if (kind < 3) {
      replace(datum);
    } else if (kind < 4) {
      prefetch(any_operand());
    } else if (kind < 5) {
      record_and_replay();
    } else if (kind < 11) {
      datum->split ? join(*datum) : split(*datum);
    } else if (const auto operation = random_operation()) {
      submit(*operation);
      model(*operation);
    }
  }

  template <class List>
  std::ranges::range_reference_t<List> one_of(List& list) {
    return list[random_() % list.size()];
  }

  Operand& any_operand() {
    const std::vector<Operand*> all = operands();
    return *one_of(all);
  }

  std::vector<Operand*> operands() {
    std::vector<Operand*> all;
    for (auto& datum : data_) {
      for (Operand& one : datum->split ? datum->slices : datum->arrays) all.push_back(&one);
    }
    return all;
  }

  std::optional<Operation> random_operation() {
    using enum Kind;
    std::array kinds{add, add, add, add, add, add, copy, copy, copy, clear, scramble, scramble};
    std::vector<Operand*> all = operands();
    Operand* to = one_of(all);
    std::erase_if(all,
                  [&](Operand* one) { return one == to || one->cells.size() != to->cells.size(); });
    if (!to->is_writable || all.empty()) return std::nullopt;
    return Operation{one_of(kinds), one_of(all), to};
  }

  template <class Kernel, class... Marks>
  void on_device(const Marks&... marks) {
    if (simulated_ != nullptr) {
      queue_->submit(Simulated<Kernel>{simulated_}, marks...);
    } else {
      queue_->submit(Kernel{}, marks...);
    }
  }

  void submit(const Operation& operation) {
    const Buffer<Field>& from = operation.from->cells;
    Buffer<Field>& to = operation.to->cells;
    switch (operation.kind) {
      case Kind::add:
        on_device<kernels::AddFields>(read(from), read_write(to));
        break;
      case Kind::copy:
        on_device<kernels::Copy<Field>>(read(from), write(to));
        break;
      case Kind::clear:
        on_device<kernels::Clear<Field>>(write(to));
        break;
      case Kind::scramble:
        queue_->submit(Scramble{}, read(from), write(to));
    }
  }

  Memory device_memory() const { return queue_->has_device() ? Memory::device : Memory::host; }

  void model(const Operation& operation) {
    const auto& [kind, from, to] = operation;
    std::vector<PlainUse> uses{to->used(kind == Kind::add, true)};
    if (kind != Kind::clear) uses.insert(uses.begin(), from->plain);
    plain_.run(uses, kind == Kind::scramble ? Memory::host : device_memory());
    for (std::size_t i = 0; i < to->cells.size(); ++i) {
      const double source = plain_.value(from->plain, i);
      double& target = plain_.value(to->plain, i);
      target = kind == Kind::scramble
                   ? Scramble::of(source)
                   : std::array{target + source, source, 0.0}[static_cast<int>(kind)];
    }
  }

  void record_and_replay() {
    std::vector<Operation> operations;
    for (int k = 0; k < 4; ++k) {
      if (const auto operation = random_operation()) operations.push_back(*operation);
    }
    Recording recording = queue_->record([&] {
      for (const Operation& operation : operations) submit(operation);
    });
    for (int round = 0; round < 3; ++round) {
      queue_->replay(recording);
      for (const Operation& operation : operations) model(operation);
      Operand& operand = any_operand();
      if (operand.is_writable && random_() % 2 == 0) overwrite(operand);
    }
  }

  void split(Datum& datum) {
    const Operand& whole = one_of(datum.arrays);
    const bool writes = random_() % 4 != 0;
    const bool reads = !writes || random_() % 3 != 0;
    const std::size_t quarter = whole.plain.units / 4;
    const std::vector<std::size_t> ends = random_() % 2 == 0
                                              ? std::vector{2 * quarter, 4 * quarter}
                                              : std::vector{quarter, 3 * quarter, 4 * quarter};
    std::vector<std::size_t> cuts(ends.begin(), ends.end() - 1);
    for (std::size_t& cut : cuts) cut *= unit_ * sizeof(Field);

    const Split& parts =
        datum.split.emplace(queue_->split_bytes({&whole.cells.storage(), reads, writes}, cuts));
    plain_.split(whole.used(reads, writes), device_memory());
    for (std::size_t k = 0, first = 0; k < ends.size(); first = ends[k++]) {
      const PlainUse plain{&datum.plain, whole.plain.array, first, ends[k] - first};
      datum.slices.push_back({Buffer<Field>(parts.parts()[k]), plain, writes});
      if (!reads) overwrite(datum.slices.back());
    }
  }

  static void join(Datum& datum) {
    datum.slices.clear();
    datum.split.reset();
  }

  void overwrite(Operand& operand) {
    plain_.run({operand.used(false, true)}, Memory::host);
    const auto cells = queue_->on_host(write(operand.cells));
    const auto first = random_() % 1000;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = {{}, plain_.value(operand.plain, i) = static_cast<double>(first + i)};
    }
  }

  /// The old memory goes back to the pool while tasks may still be using it.
  void replace(std::unique_ptr<Datum>& datum) {
    datum = std::make_unique<Datum>(unit_, random_() % 2 == 0);
    overwrite(datum->arrays[PlainDatum::rows]);
  }

  void prefetch(const Operand& operand) {
    plain_.run({operand.plain}, Memory::host);
    queue_->prefetch(operand.cells);
  }

  void check(const Operand& operand) {
    plain_.run({operand.plain}, Memory::host);
    const auto cells = queue_->fetch(operand.cells);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      wrong += cells[i].potential == plain_.value(operand.plain, i) ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0);
  }

  Queue* queue_;
  std::mt19937 random_;
  std::size_t unit_;
  SimulatedDevice* simulated_;
  PlainQueue plain_;
  std::array<std::unique_ptr<Datum>, 6> data_;
};

SPARSEC_ON_EACH_BACKEND(QueueOfRandomGraphs);

TEST_P(QueueOfRandomGraphs, GivesTheSerialResultAndMovesOnlyWhatIsNeeded) {
  // On a GPU, tasks must be long enough to overlap.
  const std::size_t unit = queue().worker() == Worker::cuda ? 12503 : 523;
  for (unsigned seed = 0; seed < 12; ++seed) RandomGraph(queue(), seed, unit).run(300);
  EXPECT_GT(queue().profile().traffic.conversions, 100);
}

TEST(SimulatedQueueOfRandomGraphs, DoesSoInAnyLegalOrder) {
  if (!built_with_cuda) GTEST_SKIP() << "only a CUDA build sends tasks to a device";
  const auto device = std::make_shared<SimulatedDevice>(1);
  Queue queue(1, device);
  // Short tasks share events, and long ones have their own.
  for (unsigned seed = 0; seed < 300; ++seed) {
    RandomGraph(queue, seed, seed % 20 == 0 ? 1100 : 3, device.get()).run(400);
  }
  EXPECT_GT(device->captures, 100);
}

}  // namespace
}  // namespace sparsec::test
