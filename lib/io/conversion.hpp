// What converting matrices and converting particles share.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>

#include "io/files.hpp"

namespace sparsec {

struct FileConversion {
  Path from;
  Path to;
  std::optional<std::string> format;  ///< in place of the one that the extension of `to` names
  bool force = false;                 ///< may replace files, but never an input

  /// The name or the extension that is asked for, without any .gz.
  std::string format_word() const;
  bool wants_gzip() const;
};

/// The name of the file, without any .gz.
Path without_gz(const Path& path);

/// Each of the formats has a `name` and `extensions`.
template <class Formats>
const auto* find_output_format(const FileConversion& conversion, const Formats& formats) {
  const std::string word = conversion.format_word();
  const auto* found = std::ranges::find_if(formats, [&](const auto& format) {
    return word == format.name || std::ranges::count(format.extensions, word) > 0;
  });
  return found == formats.end() ? nullptr : found;
}

Error unknown_output_format(const FileConversion& conversion, std::string_view contents,
                            std::string_view choices);

/// Refuses any other, and lists those that suit such `contents`.
template <class Formats>
const auto& output_format(const FileConversion& conversion, const Formats& formats,
                          std::string_view contents) {
  if (const auto* format = find_output_format(conversion, formats)) return *format;
  std::string choices;
  for (const auto& format : formats) {
    choices +=
        fmt::format("{}{} (.{})", choices.empty() ? "" : ", ", format.name, format.extensions[0]);
  }
  throw unknown_output_format(conversion, contents, choices);
}

/// Refuses to write `path` over an input, over any other file unless forced, or where it cannot be.
void require_free(const Communicator& comm, const FileConversion& conversion, const Path& path,
                  std::span<const Path> further_inputs = {});

}  // namespace sparsec
