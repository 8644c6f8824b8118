#include "sparse/files/load_system.hpp"

#include "sparse/files/market_reader.hpp"

namespace sparsec {

bool holds_complex_values(const Communicator& /*comm*/, const SystemSource& source) {
  const Model* model = std::get_if<Model>(&source.matrix);
  return model != nullptr && outline_of(*model).complex;
}

template <class T>
LoadedSystem<T> load_system(const Communicator& comm, const SystemSource& source, Log& log) {
  const Path* matrix_file = std::get_if<Path>(&source.matrix);
  LinearSystem<T> system{matrix_file != nullptr
                             ? read_matrix<T>(comm, *matrix_file, log)
                             : model_matrix<T>(comm, std::get<Model>(source.matrix))};
  const GlobalIndex rows = system.matrix.partition.total();

  if (const Path* file = std::get_if<Path>(&source.rhs)) {
    system.rhs.values = read_vector<T>(comm, *file, rows, log);
  } else if (std::get<BuiltRhs>(source.rhs) == BuiltRhs::row_sums) {
    system.rhs.values = row_sums(system.matrix);
  } else {
    system.rhs.values.assign(system.matrix.size(), T{1});
  }

  system.initial.values = source.initial ? read_vector<T>(comm, *source.initial, rows, log)
                                         : std::vector<T>(system.matrix.size());
  return {std::move(system)};
}

template LoadedSystem<float> load_system(const Communicator&, const SystemSource&, Log&);
template LoadedSystem<double> load_system(const Communicator&, const SystemSource&, Log&);

}  // namespace sparsec
