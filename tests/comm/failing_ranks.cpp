// For e2e/test_errors.py: the ranks named as arguments throw, while the others wait for them.
// After "sending", they have a long message under way by then, in memory that the throw frees.
#include <span>
#include <string>
#include <vector>

#include "comm/session.hpp"
#include "comm/transfers.hpp"

int main(int argc, char** argv) {
  using namespace sparsec;
  return run_with_mpi([&](const Communicator& world) {
    std::vector<char> sent(std::size_t{64} << 20U);
    std::vector<char> received(sent.size());
    Transfers transfers(world, Channel::ring);
    for (const std::string_view word : std::span(argv, argc).subspan(1)) {
      if (word == "sending") {
        transfers.receive((world.rank() + world.size() - 1) % world.size(), std::span(received));
        transfers.send<char>((world.rank() + 1) % world.size(), sent);
      }
      if (word == std::to_string(world.rank()))
        throw run_error("the disk of rank {} is on fire", word);
    }
    transfers.wait();
    return world.any(false) ? ExitCode::failed : ExitCode::complete;
  });
}
