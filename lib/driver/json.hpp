#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace sparsec {

using Json = nlohmann::ordered_json;

/// A path need not be UTF-8, and must not keep a summary from being written.
inline std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace sparsec
