#include "sparse/files/vector_writer.hpp"

#include <iterator>

#include "core/text.hpp"
#include "io/hdf5_writer.hpp"

namespace sparsec {

VectorFormat vector_format_of(const Path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".hdf5" || extension == ".h5") return VectorFormat::hdf5;
  if (extension == ".mtx" || extension == ".mm") return VectorFormat::matrix_market;
  return VectorFormat::numbers;
}

template <class T>
void write_vector(const Communicator& comm, const Path& path, VectorFormat format,
                  std::span<const T> values) {
  if (format == VectorFormat::hdf5) {
    Hdf5Contents contents;
    contents.add_rows<T>("x", values).is_table = true;
    write_hdf5(comm, path, contents);
    return;
  }
  const GlobalIndex rows = comm.partition_of(values.size()).total();
  std::string text;
  if (format == VectorFormat::matrix_market && comm.is_root()) {
    text = fmt::format("%%MatrixMarket matrix array real general\n{} 1\n", rows);
  }
  // The shortest digits that a reader of doubles turns into the same value.
  for (const double value : values) fmt::format_to(std::back_inserter(text), "{}\n", value);
  write_text_together(comm, path, text);
}

template void write_vector(const Communicator&, const Path&, VectorFormat, std::span<const float>);
template void write_vector(const Communicator&, const Path&, VectorFormat, std::span<const double>);

}  // namespace sparsec
