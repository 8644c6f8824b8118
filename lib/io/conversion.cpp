#include "io/conversion.hpp"

#include "core/text.hpp"
#include "io/gzip.hpp"

namespace sparsec {

namespace fs = std::filesystem;

Path without_gz(const Path& path) { return ends_in_gz(path) ? path.stem() : path.filename(); }

std::string FileConversion::format_word() const {
  return lower_case(format ? without_gz(*format).string()
                           : without_gz(to).extension().string().erase(0, 1));
}

bool FileConversion::wants_gzip() const {
  return ends_in_gz(to) || ends_in_gz(format.value_or(""));
}

Error unknown_output_format(const FileConversion& conversion, std::string_view contents,
                            std::string_view choices) {
  if (conversion.format) {
    return input_error("--to: {} is not one of {}, the formats for {}",
                       in_quotes(*conversion.format), choices, contents);
  }
  return input_error(
      "the extension of {} names no format for {}; change it, or give --to with one of {}",
      conversion.to.string(), contents, choices);
}

void require_free(const Communicator& comm, const FileConversion& conversion, const Path& path,
                  std::span<const Path> further_inputs) {
  comm.on_root([&] {
    const auto is_replaced = [&](const Path& input) {
      return same_file(path, input) || same_file(partial_path(path), input);
    };
    if (is_replaced(conversion.from) || std::ranges::any_of(further_inputs, is_replaced)) {
      throw input_error("writing {} would replace the input; name another file", path.string());
    }
    require_writable(path, "", "a.h5");
    std::error_code unknown;
    if (fs::exists(fs::symlink_status(path, unknown)) && !conversion.force) {
      throw input_error("{} exists; name another file, or give --force to replace it",
                        path.string());
    }
  });
}

}  // namespace sparsec
