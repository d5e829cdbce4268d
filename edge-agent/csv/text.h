#pragma once

#include <cstddef>
#include <filesystem>
#include <iosfwd>
#include <string>

namespace edge::csv {

/// All of a file as UTF-8, without its byte-order mark. That mark also tells of UTF-16, which is
/// what Excel saves as "Unicode Text". Throws Error, naming the file, when it cannot be read or has
/// more than `largest` bytes.
std::string loadText(const std::filesystem::path& file, std::size_t largest);
/// The same for a file that is open already, which may be a pipe.
std::string loadText(std::istream& input, const std::filesystem::path& file, std::size_t largest);

}  // namespace edge::csv
