#pragma once

#include "comm/courier.hpp"
#include "kernels/tree/exports.hpp"
#include "nbody/tree/tree.hpp"

namespace sparsec {

/// The cells and particles of other ranks that this rank's targets need.
class RemoteSources {
 public:
  RemoteSources(const Communicator& comm, Queue& queue)
      : comm_(&comm), queue_(&queue), courier_(comm, queue, Channel::halo) {}

  /// Gathers what each rank needs of this tree, and starts the messages. Returns their bytes.
  std::size_t start(const Tree& tree, const Particles& particles,
                    const kernels::Acceptance& acceptance, kernels::Expansion expansion);
  /// Waits for them, after submitting work that is to run while they travel.
  void finish_during(const std::function<void()>& submit_work);

  const Sources& sources() const { return sources_; }
  const Buffer<Body>& bodies() const { return bodies_; }

 private:
  /// Where each rank's share of a message's arrays starts, then their lengths.
  struct Shares {
    Buffer<LocalIndex> cells;
    Buffer<LocalIndex> bodies;
  };
  using Generations = std::vector<Buffer<kernels::Export>>;

  /// Returns a root for each rank that wants any fields.
  std::vector<kernels::Export> share_regions(const Tree& tree);
  Generations choose_exports(const Tree& tree, const kernels::Acceptance& acceptance);
  void pack(const Generations& generations, const Tree& tree, const Particles& particles);

  /// Starts the messages of one array. Its rows are `width` elements long. Returns the bytes sent.
  template <class T>
  std::size_t start_array(const Buffer<T>& out, const Buffer<LocalIndex>& out_starts, Buffer<T>& in,
                          const Buffer<LocalIndex>& in_starts, std::size_t width = 1);

  const Communicator* comm_;
  Queue* queue_;
  Buffer<kernels::Region> regions_;
  Buffer<LocalIndex> region_starts_;
  std::size_t moments_length_ = 0;
  Sources outgoing_;
  Buffer<Body> outgoing_bodies_;
  Shares sent_;
  Sources sources_;
  Buffer<Body> bodies_;
  Shares received_;
  Courier courier_;
};

}  // namespace sparsec
