#pragma once

#include <filesystem>
#include <string_view>

namespace edge {

/// Writes a file that does not exist yet. Throws Error, naming it, and then leaves none behind.
void writeNewFile(const std::filesystem::path& file, std::string_view text);

}  // namespace edge
