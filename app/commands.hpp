// The subcommands, each with the flags that it takes. Only main.cpp sees CLI11.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "core/log.hpp"

namespace sparsec {

struct RunFlags {
  std::string config;
  std::vector<std::string> overrides;
  std::optional<std::string> output;
  bool fresh = false;
};

struct SolveFlags {
  std::string matrix;
  std::optional<std::string> rhs;
  std::optional<std::string> initial;
  std::optional<std::string> output;
  std::optional<std::string> method;
  std::optional<std::string> preconditioner;
  std::optional<std::string> rtol;
  std::vector<std::string> overrides;
  bool json = false;
};

struct CheckFlags {
  std::string config;
  std::vector<std::string> overrides;
  std::optional<int> ranks;
};

struct ConvertFlags {
  std::string from;
  std::string to;
  std::optional<std::string> format;
  bool force = false;
};

ExitCode run_command(const Communicator& world, const RunFlags& flags);
ExitCode solve_command(const Communicator& world, const SolveFlags& flags);
ExitCode check_command(const Communicator& world, const CheckFlags& flags);
ExitCode info_command(const Communicator& world, const std::optional<std::string>& file);
ExitCode convert_command(const Communicator& world, const ConvertFlags& flags);

/// For commands with no config: ranks that share a node do not each start a thread on every core.
void use_own_cores(const Communicator& world);

/// A log that speaks on the root alone.
inline Log root_log(const Communicator& world, std::FILE* reports = stdout) {
  return world.is_root() ? Log(reports, stderr) : Log();
}

}  // namespace sparsec
