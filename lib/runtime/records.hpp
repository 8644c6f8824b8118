// One datum in two layouts.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kernels/primitives/layout.hpp"
#include "runtime/task.hpp"
#include "runtime/vectors.hpp"

namespace sparsec {

/// While this lives, a buffer of rows and some columns hold the same records. Tasks and the host
/// may use either layout. The queue converts when one is needed that is stale, and a write to one
/// makes the other stale.
///
/// The datum starts as the rows if they have contents, and else as the columns. A layout that is
/// stale when this ends is left with no contents.
class Records {
 public:
  using Layout = kernels::Layout;

  /// A row holds one element of each column, in this order and with no gaps between them.
  template <class Row, class... Fields>
  explicit Records(Buffer<Row>& rows, Buffer<Fields>&... columns)
      : Records(rows.storage(), rows.size(), words_in<Row>(), {column_of(columns)...}) {
    static_assert((sizeof(Fields) + ...) <= sizeof(Row));
    if (((columns.size() != count_) || ...)) refuse();
    link();
  }

  /// A row holds one element of each vector.
  template <class T>
  Records(Buffer<T>& rows, Vectors<T>& columns)
      : Records(rows.storage(), columns.length(), columns.count() * words_in<T>(),
                {column_of(columns.buffer(), columns.count(), columns.shape().pitch)}) {
    if (rows.size() != count_ * columns.count()) refuse();
    link();
  }

  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  ~Records();

 private:
  friend class Conversion;
  friend class Queue;

  /// One column, or several that lie `pitch` words apart in one buffer.
  struct Column {
    std::shared_ptr<Storage> storage;
    unsigned width;
    std::size_t repeats;
    std::size_t pitch;
  };

  template <class T>
  static constexpr unsigned words_in() {
    static_assert(sizeof(T) % sizeof(kernels::Word) == 0);
    return sizeof(T) / sizeof(kernels::Word);  // NOLINT(bugprone-sizeof-expression): T may be Word
  }

  template <class T>
  static Column column_of(Buffer<T>& buffer, std::size_t repeats = 1, std::size_t pitch = 0) {
    static_assert(words_in<T>() <= kernels::Band::most_words);
    return {buffer.storage().shared_from_this(), words_in<T>(), repeats, pitch * words_in<T>()};
  }

  Records(Storage& rows, std::size_t count, std::size_t stride, std::vector<Column> columns);
  [[noreturn]] static void refuse();
  void link();

  std::vector<Storage*> buffers_of(Layout layout) const;
  Layout layout_of(const Storage& storage) const {
    return &storage == rows_.get() ? Layout::rows : Layout::columns;
  }

  /// Whether these accesses, of one task, need contents that only the other layout has.
  bool must_convert_for(std::span<const Access> accesses) const;
  /// The memory that holds the current layout, or the preferred one if both or neither have it all.
  Memory holder(Memory preferred) const;
  void note_write(const Storage& storage);

  std::shared_ptr<Storage> rows_;
  std::size_t count_;
  std::size_t stride_;
  std::vector<Column> columns_;
  std::optional<Layout> stale_;
};

/// The task that fills one layout from the other.
class Conversion final : public Task {
 public:
  Conversion(const Records& records, kernels::Layout target);

  const char* name() const override;
  std::span<const Access> accesses() const override { return accesses_; }
  bool has_body(Worker /*worker*/) const override { return true; }
  void run(const kernels::Cpu& cpu) const override;
  void run(const kernels::Cuda& cuda) const override;
  void run(const kernels::OpenCl& opencl) const override;

  kernels::Layout target() const { return target_; }
  std::vector<kernels::Band> bands(Memory memory) const;

 private:
  template <bool IsBuilt, class Context>
  void run_bands(const Context& context, Memory memory) const;

  const Records* records_;
  kernels::Layout target_;
  std::vector<Access> accesses_;
};

}  // namespace sparsec
