#pragma once

#include "comm/exchange.hpp"
#include "sparse/halo_columns.hpp"

namespace sparsec {

/// One number per column in which this rank has entries: its own columns, then its halo.
template <class Number>
class ColumnNumbers {
 public:
  template <class T>
  ColumnNumbers(const Communicator& comm, const MatrixRows<T>& matrix)
      : comm_(&comm),
        first_(matrix.first_row),
        own_(matrix.size()),
        halo_(halo_columns_of(matrix)),
        halo_counts_(comm.size()),
        wanted_counts_(comm.size()) {
    for (const GlobalIndex column : halo_) ++halo_counts_[matrix.partition.owner(column)];
    auto requests = exchange<GlobalIndex>(comm, halo_, halo_counts_);
    wanted_ = std::move(requests.records);
    for (int rank = 0; rank < comm.size(); ++rank)
      wanted_counts_[rank] = requests.senders.count(rank);
    numbers_.resize(own_ + halo_.size());
  }

  Number& operator[](GlobalIndex column) {
    const std::size_t local = column - first_;
    return numbers_[local < own_ ? local : own_ + place_in_halo(halo_, column)];
  }

  /// Each column takes its owner's number.
  void spread(std::span<const Number> own) {
    std::vector<Number> answers;
    answers.reserve(wanted_.size());
    for (const GlobalIndex column : wanted_) answers.push_back(own[column - first_]);
    std::ranges::copy(exchange<Number>(*comm_, answers, wanted_counts_).records,
                      std::ranges::copy(own, numbers_.begin()).out);
  }

  /// For each own column, the largest number that any rank has for it.
  std::vector<Number> maxima() const {
    std::vector<Number> own(numbers_.begin(), numbers_.begin() + own_);
    const auto remote =
        exchange<Number>(*comm_, std::span(numbers_).subspan(own_), halo_counts_).records;
    for (std::size_t k = 0; k < remote.size(); ++k)
      own[wanted_[k] - first_] = std::max(own[wanted_[k] - first_], remote[k]);
    return own;
  }

 private:
  const Communicator* comm_;
  GlobalIndex first_;
  std::size_t own_;
  std::vector<GlobalIndex> halo_;
  std::vector<GlobalIndex> halo_counts_;
  std::vector<GlobalIndex> wanted_;  ///< own columns that lie in the halos of others
  std::vector<GlobalIndex> wanted_counts_;
  std::vector<Number> numbers_;
};

}  // namespace sparsec
