#include "edge-agent/replay/input_file.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "core/error.h"
#include "core/text.h"

namespace edge {

std::ifstream openInput(const std::string& path) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  if (file) file.peek();
  if (file.fail()) throw Error(fmt::format("{}: {}", path, std::generic_category().message(errno)));
  return file;
}

bool isExport(const std::string& path, std::ifstream& file) {
  const std::string ending = lowerCase(std::filesystem::path(path).extension().string());
  if (ending == ".csv" || ending == ".tsv") return true;
  if (ending == ".jsonl" || ending == ".json" || !file.good()) return false;
  // A pipe cannot be rewound, but what is still in the stream's buffer can be put back.
  std::array<char, 1024> buffer{};
  const std::streamsize size = file.readsome(buffer.data(), buffer.size());
  for (std::streamsize left = size; left > 0; --left) file.unget();
  const std::string_view start(buffer.data(), static_cast<std::size_t>(size));
  const std::size_t first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF\xFF\xFE");
  if (first == std::string_view::npos || start[first] == '{' || start[first] == '[') return false;
  // The first line of a recording may have been cut.
  if (start.find("\n{") != std::string_view::npos) return false;
  return start.find_first_of(",;\t|") != std::string_view::npos;
}

}  // namespace edge
