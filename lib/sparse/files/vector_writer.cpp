#include "sparse/files/vector_writer.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/gzip.hpp"
#include "io/hdf5_reader.hpp"
#include "sparse/files/writers.hpp"

namespace sparsec {

VectorFormat vector_format_of(const Path& path) {
  // A draft of x.mtx.gz is called x.mtx.draft-1.gz.
  const std::string ending =
      lower_case((ends_in_gz(path) ? path.filename() : path.extension()).string()) + '.';
  const auto is_named = [&](std::string_view extension) {
    return ending.find(fmt::format(".{}.", extension)) != std::string::npos;
  };
  for (const OutputFormat& format : output_formats) {
    const bool suits = format.takes_vectors && (format.takes_gzip || !ends_in_gz(path));
    if (suits && std::ranges::any_of(format.extensions, is_named)) return {format.name};
  }
  return {"numbers"};
}

template <class T>
void write_vectors(const Communicator& comm, const Path& path, VectorFormat format,
                   const DenseRows<T>& vectors, std::optional<double> time) {
  Saved saved{{comm.partition_of(vectors.size()), comm.rank(),
               static_cast<GlobalIndex>(vectors.width), true,
               Values::with_size(vectors.values.size(), is_complex<T>)}};
  for (std::size_t k = 0; k < vectors.values.size(); ++k) {
    saved.rows.values.set(k, vectors.values[k]);
  }
  saved.time = time;
  std::ranges::find(output_formats, format.name, &OutputFormat::name)
      ->write(comm, {path, ends_in_gz(path)}, saved);
}

std::optional<double> time_of_state(const Path& path) try {
  if (!MappedFile(path).contents().starts_with("\x89HDF")) return std::nullopt;
  const auto time = Hdf5Reader(path).value<double>("", "time");
  return std::isfinite(time) ? std::optional(time) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

#define SPARSEC_INSTANTIATE(T)                                                                     \
  template void write_vectors(const Communicator&, const Path&, VectorFormat, const DenseRows<T>&, \
                              std::optional<double>);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
