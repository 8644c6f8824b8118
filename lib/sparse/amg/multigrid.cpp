#include "sparse/amg/multigrid.hpp"

#include "core/text.hpp"
#include "kernels/amg/prolongator.hpp"
#include "kernels/amg/scaling.hpp"
#include "sparse/amg/hierarchy.hpp"

namespace sparsec {
namespace {

/// A smaller coarse diagonal entry has lost most of its digits.
constexpr double least_diagonal_in_single = 1e-5;

/// Blocks count only if they divide every rank's rows.
template <class T>
amg::Modes modes_of(const PreconditionerInputs<T>& inputs) {
  const bool has_nodes = !inputs.comm.any(inputs.matrix.size() % inputs.block_size != 0) &&
                         inputs.block_size <= kernels::most_modes;
  const unsigned block = has_nodes ? inputs.block_size : 1;
  if (!has_nodes) {
    inputs.log.note("amg: blocks of {} are ignored; they must divide the rows, and be at most {}",
                    inputs.block_size, kernels::most_modes);
  }
  const DenseRows<double>* const given = inputs.multigrid.near_nullspace;
  amg::Modes modes{.width = given != nullptr ? static_cast<unsigned>(given->width) : block,
                   .block = block};
  if (given != nullptr) inputs.queue.assign(modes.values, given->values);
  if (const auto factors = inputs.multigrid.column_factors; !factors.empty()) {
    Buffer<double> divisors;
    inputs.queue.assign(divisors, factors);
    modes.divide(inputs.queue, divisors);
  }
  return modes;
}

template <class T>
DeviceRows<T> take_rows(const PreconditionerInputs<T>& inputs) {
  std::optional<DeviceRows<T>> rows;
  if (inputs.multigrid.rows != nullptr) rows.swap(*inputs.multigrid.rows);
  return rows ? std::move(*rows) : to_device(inputs.comm, inputs.queue, inputs.matrix, true);
}

template <class V>
void report(Log& log, const amg::Hierarchy<V>& hierarchy) {
  const std::vector<amg::LevelSize>& sizes = hierarchy.sizes();
  double entries = 0;
  for (const amg::LevelSize& size : sizes) entries += static_cast<double>(size.entries);
  log.info("amg: {} in {} precision, operator complexity {:.2f}", counted(sizes.size(), "level"),
           std::is_same_v<V, float> ? "single" : "double",
           entries / static_cast<double>(sizes.front().entries));
  for (const auto& [rows, nonzeros, ranks] : sizes) {
    log.info("  {}, {}{}", counted(rows, "row"), counted(nonzeros, "nonzero"),
             sizes.front().ranks > 1 ? ", on " + counted(ranks, "rank") : "");
  }
  if (!hierarchy.has_stalled()) return;
  log.note(
      "amg: coarsening stalled at {}, so that level is only smoothed, and convergence may be slow; "
      "a lower solver.amg.strength or another matrix.near_nullspace may help",
      counted(sizes.back().rows, "row"));
}

/// A system of T, with a cycle in V.
template <class T, class V>
class Multigrid final : public Preconditioner<T> {
 public:
  explicit Multigrid(const PreconditionerInputs<T>& inputs)
      : queue_(&inputs.queue),
        vectors_(inputs.vectors),
        definite_(inputs.definite),
        hierarchy_(build(inputs)) {}

  const amg::Hierarchy<V>& hierarchy() const { return hierarchy_; }

  void apply(const Vectors<T>& r, Vectors<T>& z, const HaltFlags& /*halts*/) override {
    for (std::size_t k = 0; k < r.count(); ++k) {
      queue_->submit(kernels::EnterCycle<T, V>{k, definite_}, read(factors_), read(r),
                     write(hierarchy_.rhs().buffer()));
      const Vectors<V>& x = hierarchy_.cycle();
      queue_->submit(kernels::LeaveCycle<T, V>{k}, read(factors_), read(x.buffer()),
                     k == 0 ? write(z) : read_write(z));
    }
  }

  bool is_cycle() const override { return true; }

  bool is_rounded() const override { return !std::is_same_v<T, V>; }

  /// Each right-hand side adds a whole cycle to the graph.
  bool is_recordable() const override { return vectors_ <= 32; }

 private:
  amg::Hierarchy<V> build(const PreconditionerInputs<T>& inputs) {
    const amg::Team team{inputs.comm, *queue_};
    amg::Problem<V> problem = amg::with_unit_diagonal<V>(team, take_rows(inputs), modes_of(inputs));
    factors_ = std::move(problem.factors);
    return {team, std::move(problem), inputs.multigrid.is_hermitian, inputs.multigrid.options};
  }

  Queue* queue_;
  std::size_t vectors_;
  bool definite_;
  Buffer<V> factors_;
  amg::Hierarchy<V> hierarchy_;
};

}  // namespace

template <class T>
std::unique_ptr<Preconditioner<T>> make_multigrid(const PreconditionerInputs<T>& inputs) {
  if constexpr (std::is_same_v<T, double>) {
    if (inputs.multigrid.options.single) {
      auto single = std::make_unique<Multigrid<double, float>>(inputs);
      if (single->hierarchy().least_diagonal() >= least_diagonal_in_single) {
        report(inputs.log, single->hierarchy());
        return single;
      }
      inputs.log.info("amg: a coarse level would lose too many digits in single precision");
    }
  }
  auto multigrid = std::make_unique<Multigrid<T, T>>(inputs);
  report(inputs.log, multigrid->hierarchy());
  return multigrid;
}

#define SPARSEC_INSTANTIATE(T) \
  template std::unique_ptr<Preconditioner<T>> make_multigrid(const PreconditionerInputs<T>&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
