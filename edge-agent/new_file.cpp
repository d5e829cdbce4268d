#include "edge-agent/new_file.h"

#include <fmt/core.h>

#include <cstdio>

#include "core/error.h"

namespace edge {

void writeNewFile(const std::filesystem::path& file, std::string_view text) {
  const auto failure = [&] {
    return fmt::format("{}: {}", file.string(), std::generic_category().message(errno));
  };
  std::FILE* stream = std::fopen(file.c_str(), "wx");
  if (stream == nullptr) throw Error(failure());
  const bool written = std::fwrite(text.data(), 1, text.size(), stream) == text.size();
  if (std::fclose(stream) == 0 && written) return;
  const std::string message = failure();
  std::remove(file.c_str());
  throw Error(message);
}

}  // namespace edge
