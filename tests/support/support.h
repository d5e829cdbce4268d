#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.h"

namespace edge::test {

/// `relative` inside the folder of captures and logs that $EDGE_TEST_DATA names. When there is no
/// such folder, prints that the running test is skipped and gives nothing.
std::optional<std::filesystem::path> externalData(std::string_view relative);

/// The text of the edge::Error that `action` throws, or "no error".
std::string errorOf(const std::function<void()>& action);

/// So many seconds after 2026-03-02T08:00:00Z.
Time at(double seconds);

/// An empty folder that is removed with this object.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace edge::test
