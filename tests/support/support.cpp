#include "tests/support/support.h"

#include <cmath>
#include <cstdlib>
#include <fstream>

#include "core/error.h"

namespace edge::test {

std::optional<std::filesystem::path> externalData(std::string_view relative) {
  const char* root = std::getenv("EDGE_TEST_DATA");
  if (root == nullptr || !std::filesystem::is_directory(root)) {
    MESSAGE("SKIPPED: EDGE_TEST_DATA does not name a folder");
    return std::nullopt;
  }
  return std::filesystem::path(root) / relative;
}

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Time at(double seconds) {
  static const Time origin = parseTime("2026-03-02T08:00:00Z").value();
  return origin + Duration(std::llround(seconds * 1e6));
}

TempFolder::TempFolder() {
  std::string name = std::filesystem::temp_directory_path() / "edge-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::write(std::string_view name, std::string_view content) const {
  auto file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace edge::test
