#pragma once

#include <span>
#include <string_view>

namespace edge {

/// A file that the build put inside the executable, by edge_embed() of cmake/embed.cmake.
struct EmbeddedFile {
  /// Its path from the folder that was given to edge_embed().
  std::string_view name;
  std::string_view bytes;
};

using EmbeddedFiles = std::span<const EmbeddedFile>;

}  // namespace edge
