#pragma once

#include <iterator>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "io/hdf5_contents.hpp"
#include "io/hdf5_reader.hpp"
#include "runtime/queue.hpp"

namespace sparsec {

/// Saves named fields, or restores them. A class lists its fields once, in a function that takes an
/// Archive, so the two directions cannot drift apart. All ranks list the same fields.
class Archive {
 public:
  /// What `contents` gets of the buffers that are given to `rows`.
  enum class Saving {
    views,   ///< so they must stay as they are until it is written
    copies,  ///< so the run can go on meanwhile
  };

  Archive(const Communicator& comm, Queue& queue, Hdf5Contents& contents, Saving saving)
      : comm_(&comm), queue_(&queue), contents_(&contents), saving_(saving) {}

  /// For restoring.
  Archive(const Communicator& comm, Queue& queue, const Hdf5Reader& reader)
      : comm_(&comm), queue_(&queue), reader_(&reader) {}

  bool restoring() const { return reader_ != nullptr; }

  /// For a rank that finds its state no longer finite: it must not replace a good checkpoint.
  void spoil() { is_spoilt_ = true; }
  bool is_spoilt() const { return is_spoilt_; }

  /// A number, enum or string that is the same on all ranks.
  template <class T>
  void value(const std::string& name, T& field) {
    if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
      auto number = static_cast<std::int64_t>(field);
      value(name, number);
      field = static_cast<T>(number);
    } else if (restoring()) {
      field = reader_->value<T>("", name);
    } else {
      contents_->add_value("", name, field);
    }
  }

  /// An array that is split over the ranks; T is a Number, or a struct of them. To restore it, give
  /// each rank's buffer its size first. The split need not be the one that was saved.
  template <class Number, class T>
  void rows(const std::string& name, Buffer<T>& field) {
    if (restoring()) {
      restore_rows(name, RowShape::of<Number, T>(),
                   std::as_writable_bytes(queue_->on_host(write(field))));
    } else {
      contents_->add_rows<Number>(
          name, queue_->fetch(
                    saving_ == Saving::views ? field : contents_->keep(queue_->host_copy(field))));
    }
  }

  /// The same on the host, with rows of `width` elements. It returns the rows that were restored,
  /// and keeps those that it is to save.
  template <class Number, class T>
  std::vector<T> table(const std::string& name, std::vector<T> field, std::size_t width) {
    const RowShape one = RowShape::of<Number, T>();
    const RowShape shape{one.element, one.columns * width, one.bytes * width};
    if (restoring()) {
      restore_rows(name, shape, std::as_writable_bytes(std::span(field)));
      return field;
    }
    contents_->datasets.push_back(
        {name, shape, std::as_bytes(keep(std::move(field))), shape.columns > 1});
    return {};
  }

  /// A short array that is the same on all ranks.
  template <class Number, class T>
  void list(const std::string& name, std::vector<T>& field) {
    if (restoring()) {
      field.resize(reader_->row_count(name));
      reader_->read_rows(name, RowShape::of<Number, T>(), 0,
                         std::as_writable_bytes(std::span(field)));
    } else {
      contents_->add_rows<Number>(name, comm_->is_root() ? keep(field) : std::span<const T>());
    }
  }

  template <class Number, class T>
  void list(const std::string& name, Buffer<T>& field) {
    std::vector<T> copy;
    if (!restoring()) std::ranges::copy(queue_->fetch(field), std::back_inserter(copy));
    list<Number>(name, copy);
    if (restoring()) queue_->assign(field, copy);
  }

 private:
  template <class T>
  std::span<const T> keep(std::vector<T> values) {
    return contents_->keep(std::move(values));
  }

  void restore_rows(const std::string& name, RowShape shape, std::span<std::byte> rows);

  const Communicator* comm_;
  Queue* queue_;
  Hdf5Contents* contents_ = nullptr;
  const Hdf5Reader* reader_ = nullptr;
  Saving saving_ = Saving::views;
  bool is_spoilt_ = false;
};

}  // namespace sparsec
