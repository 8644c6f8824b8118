// For e2e/test_errors.py: the ranks named as arguments throw, while the others wait for them.
#include <span>
#include <string>

#include "comm/session.hpp"

int main(int argc, char** argv) {
  using namespace sparsec;
  return run_with_mpi([&](const Communicator& world) {
    for (const char* rank : std::span(argv, argc).subspan(1)) {
      if (std::to_string(world.rank()) == rank)
        throw run_error("the disk of rank {} is on fire", rank);
    }
    return world.any(false) ? ExitCode::failed : ExitCode::complete;
  });
}
