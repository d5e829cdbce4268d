#pragma once

#include <filesystem>
#include <memory>

#include "core/error.h"

namespace edge {

inline constexpr std::size_t kLargestSourceFile = std::size_t{8} << 20;

/// Reads a file that a user wrote, without its byte-order mark. Throws Error when the file cannot
/// be read, is larger than `largest` or is UTF-16.
std::shared_ptr<const Source> loadSource(const std::filesystem::path& file,
                                         std::size_t largest = kLargestSourceFile);

/// The start of a text file without its UTF-8 byte-order mark. Throws Error, naming `file`, for
/// the mark of UTF-16.
std::string_view withoutByteOrderMark(std::string_view start, std::string_view file);

}  // namespace edge
