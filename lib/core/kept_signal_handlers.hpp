#pragma once

#include <array>
#include <csignal>
#include <cstddef>

namespace sparsec {

/// Some libraries replace the process's signal handlers. This puts them back at its end.
class KeptSignalHandlers {
 public:
  KeptSignalHandlers() {
    for (std::size_t k = 0; k < signals.size(); ++k) sigaction(signals[k], nullptr, &actions_[k]);
  }
  KeptSignalHandlers(const KeptSignalHandlers&) = delete;
  KeptSignalHandlers& operator=(const KeptSignalHandlers&) = delete;
  ~KeptSignalHandlers() {
    for (std::size_t k = 0; k < signals.size(); ++k) sigaction(signals[k], &actions_[k], nullptr);
  }

 private:
  static constexpr std::array signals{SIGABRT, SIGHUP,  SIGINT,  SIGPIPE,
                                      SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
  std::array<struct sigaction, signals.size()> actions_{};
};

}  // namespace sparsec
