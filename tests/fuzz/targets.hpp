// What libFuzzer and the unit tests feed their inputs to. All ranks make each call.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/files.hpp"

namespace sparsec::fuzz {

/// One input, and an empty folder for the files that are made of it.
struct Trial {
  const Communicator* comm;
  Path folder;
  std::string_view input;

  Path write(const std::string& name, std::string_view bytes) const;

  /// An input that stands for several files has a line "====" between them.
  std::vector<std::string_view> sections() const;

  /// One of `count` variants. It depends on the input alone, so that a finding can be replayed.
  std::size_t choose(std::size_t count) const { return input.size() % count; }

  /// Reports a finding on all ranks unless the claim holds on each.
  void require(bool holds, std::string_view claim) const;

  /// Runs work that has no right to refuse its input, such as reading what was just written.
  void must_succeed(const std::function<void()>& work) const;
};

struct Target {
  std::string_view name;  ///< also that of its folder in tests/fuzz/inputs
  /// Reads the input and checks the result. False if the input is for another reader, or is
  /// legitimate but too large to be quick.
  bool (*read)(const Trial& trial);
};

std::span<const Target> all_targets();

struct Verdict {
  enum class Kind { accepted, refused, passed_over, finding };
  Kind kind;
  std::string message;
};

/// A reader may only refuse its input, with an input error that says where. Anything else that it
/// throws is a finding. The folder is emptied first.
Verdict judge(const Target& target, const Trial& trial);

/// Whether a reader might rightly set aside memory for this many rows or particles, and take long
/// over it. Smaller counts are quick, and greater ones must be refused.
inline bool is_slow_size(double count) { return count > 1e4 && count < 1e13; }

bool read_market(const Trial& trial);
bool read_boeing(const Trial& trial);
bool read_petsc(const Trial& trial);
bool read_numbers(const Trial& trial);
bool read_archive(const Trial& trial);
bool read_hdf5_matrix(const Trial& trial);
bool read_table(const Trial& trial);
bool read_gadget_binary(const Trial& trial);
bool read_gadget_hdf5(const Trial& trial);
bool read_tipsy(const Trial& trial);
bool read_config(const Trial& trial);
bool read_checkpoint(const Trial& trial);

}  // namespace sparsec::fuzz
