#include "sparse/linear_system.hpp"

#include "sparse/files/market_reader.hpp"

namespace sparsec {

template <class T>
LinearSystem<T> load_system(const Communicator& comm, const SystemSource& source, Log& log) {
  const Path* matrix_file = std::get_if<Path>(&source.matrix);
  LinearSystem<T> system{matrix_file != nullptr
                             ? read_matrix<T>(comm, *matrix_file, log)
                             : poisson_matrix<T>(comm, std::get<Grid>(source.matrix))};
  system.facts = examine(comm, system.matrix);

  if (const Path* file = std::get_if<Path>(&source.rhs)) {
    system.rhs = read_vector<T>(comm, *file, system.facts.rows, log);
  } else if (std::get<BuiltRhs>(source.rhs) == BuiltRhs::row_sums) {
    system.rhs = row_sums(system.matrix);
  } else {
    system.rhs.assign(system.matrix.size(), T{1});
  }

  system.initial = source.initial ? read_vector<T>(comm, *source.initial, system.facts.rows, log)
                                  : std::vector<T>(system.matrix.size());
  return system;
}

template LinearSystem<float> load_system(const Communicator&, const SystemSource&, Log&);
template LinearSystem<double> load_system(const Communicator&, const SystemSource&, Log&);

}  // namespace sparsec
