#include "transport/file/file_series.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/error.h"

namespace edge::transport {
namespace {

constexpr std::string_view kFinishedEnding = ".jsonl";
constexpr std::string_view kOpenEnding = ".part";
constexpr std::size_t kNumberDigits = 12;
/// Such as 20260302T081501Z.
constexpr std::size_t kStampLength = 16;

std::string fileStamp(Time time) {
  std::string text = formatTime(time);
  text.erase(text.find('.'));
  std::erase_if(text, [](char c) { return c == '-' || c == ':'; });
  return text + 'Z';
}

std::vector<std::string> namesInFolder(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    names.push_back(entry.path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

FileSeries::FileSeries(std::filesystem::path folder, const std::string& prefix)
    : folder_(std::move(folder)), prefix_(prefix + '.') {
  std::error_code failure;
  std::filesystem::create_directories(folder_, failure);
  if (failure) throw Error("cannot make the folder: " + failure.message());
  for (const std::string& found : namesInFolder(folder_)) {
    const bool unfinished = found.starts_with('.') && found.substr(1).ends_with(kOpenEnding);
    const std::string name =
        unfinished ? found.substr(1, found.size() - 1 - kOpenEnding.size()) : found;
    const auto number = numberIn(name);
    if (!number) continue;
    last_number_ = std::max(last_number_, *number);
    if (unfinished) LineFile(folder_ / found).finishAs(folder_ / name);
  }
}

void FileSeries::open(std::int64_t least_number, Time now) {
  last_number_ = std::max(last_number_ + 1, least_number);
  // The time keeps a name from coming twice when both the files and the store have been wiped.
  name_ = fmt::format("{}{:0{}}.{}{}", prefix_, last_number_, kNumberDigits, fileStamp(now),
                      kFinishedEnding);
  open_.emplace(folder_ / fmt::format(".{}{}", name_, kOpenEnding));
}

void FileSeries::finish() {
  if (open_) open_->finishAs(folder_ / name_);
  open_.reset();
}

std::vector<FileSeries::Finished> FileSeries::finished() const {
  std::vector<Finished> files;
  for (const std::string& name : namesInFolder(folder_)) {
    if (!numberIn(name)) continue;
    std::error_code gone;
    const std::uintmax_t bytes = std::filesystem::file_size(folder_ / name, gone);
    if (!gone) files.push_back({folder_ / name, static_cast<std::int64_t>(bytes)});
  }
  return files;
}

std::optional<std::int64_t> FileSeries::numberIn(std::string_view name) const {
  if (!name.starts_with(prefix_) || !name.ends_with(kFinishedEnding) ||
      name.size() != prefix_.size() + kNumberDigits + 1 + kStampLength + kFinishedEnding.size()) {
    return std::nullopt;
  }
  const char* digits = name.data() + prefix_.size();
  std::int64_t number = 0;
  if (std::from_chars(digits, digits + kNumberDigits, number).ptr != digits + kNumberDigits) {
    return std::nullopt;
  }
  return number;
}

}  // namespace edge::transport
