#include "core/source_file.h"

#include <fmt/core.h>

#include <fstream>

namespace edge {

std::shared_ptr<const Source> loadSource(const std::filesystem::path& file, std::size_t largest) {
  std::error_code failure;
  const auto size = std::filesystem::file_size(file, failure);
  if (failure) throw Error(fmt::format("{}: {}", file.string(), failure.message()));
  if (size > largest) {
    throw Error(fmt::format("{}: larger than {} MiB", file.string(), largest >> 20));
  }
  std::string text(static_cast<std::size_t>(size), '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text))) {
    throw Error(fmt::format("{}: {}", file.string(), std::generic_category().message(errno)));
  }
  return std::make_shared<const Source>(
      Source{file.string(), std::string(withoutByteOrderMark(text, file.string()))});
}

std::string_view withoutByteOrderMark(std::string_view start, std::string_view file) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    throw Error(fmt::format("{}:1:1: the file is UTF-16; save it as UTF-8", file));
  }
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  return start;
}

}  // namespace edge
