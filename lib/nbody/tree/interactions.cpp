#include "nbody/tree/interactions.hpp"

#include "kernels/primitives/elements.hpp"

namespace sparsec {

kernels::Tally Interactions::find(kernels::Traverse kernel, const Tree& tree,
                                  const Particles& particles, const Sources& sources) {
  constexpr std::size_t first_guess_per_cell = 128;
  lists_.resize(tree.nodes().size());
  if (pool_.empty()) pool_.resize(first_guess_per_cell * lists_.size());
  while (true) {
    queue_->submit(kernels::Clear<kernels::Tally>{}, write(tally_));
    for (std::size_t k = tree.planes().size(); k-- > 0;) {
      kernel.plane = tree.planes()[k];
      const bool is_first = k + 1 == tree.planes().size();
      queue_->submit(kernel, tree.as_targets(particles), read(sources.cells), read(sources.roots),
                     is_first ? write(lists_) : read_write(lists_),
                     is_first ? write(pool_) : read_write(pool_), read_write(tally_));
    }
    const kernels::Tally tally = queue_->fetch(tally_)[0];
    if (tally.entries <= pool_.size()) return tally;
    // The pool has outgrown its block, which nothing else is likely to fit.
    pool_ = Buffer<LocalIndex>(tally.entries + tally.entries / 8);
    queue_->pool().trim();
  }
}

}  // namespace sparsec
