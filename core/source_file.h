#pragma once

#include <filesystem>
#include <memory>

#include "core/error.h"

namespace edge {

inline constexpr std::size_t kLargestSourceFile = std::size_t{8} << 20;

/// Reads a site or rule file, without its byte-order mark. Throws Error when the file cannot be
/// read, is larger than kLargestSourceFile or is UTF-16.
std::shared_ptr<const Source> loadSource(const std::filesystem::path& file);

/// The start of a text file without its UTF-8 byte-order mark. Throws Error, naming `file`, for
/// the mark of UTF-16.
std::string_view withoutByteOrderMark(std::string_view start, std::string_view file);

}  // namespace edge
