#include "edge-agent/replay/export_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "edge-agent/csv/ambiguity.h"
#include "edge-agent/csv/text.h"

namespace edge {

ExportFile::ExportFile(const std::string& path, std::istream& file, const exports::Context& context)
    : InputFile(path) {
  exports::readExport(path, csv::loadText(file, path, kLargest), context,
                      [this](recording::Line event, int line) { add(std::move(event), line); });
  sort(context.readers);
  std::error_code is_pipe;
  if (const auto size = std::filesystem::file_size(path, is_pipe); !is_pipe) size_ = size;
}

void ExportFile::add(recording::Line event, int line) {
  if (order_.size() == kMostEvents) {
    throw csv::Ambiguity(fmt::format("the file has more than {} events; split it", kMostEvents));
  }
  order_.push_back({recording::timeOf(event), line, static_cast<std::uint32_t>(order_.size())});
  if (auto* read = std::get_if<Read>(&event)) {
    reads_.push_back(std::move(*read));
  } else {
    others_.push_back(std::move(std::get<Observation>(event)));
  }
}

// Reads of one instant go by their content, so that sorting the rows changes nothing. For other
// events the order of the rows may matter, and it is reversed in a file that has the newest first.
void ExportFile::sort(const ReaderNames& readers) {
  if (order_.empty()) return;
  const bool newest_first = order_.front().time > order_.back().time &&
                            std::ranges::is_sorted(order_, std::greater(), &Position::time);
  const auto content = [&](const Position& position) {
    const Read& read = reads_[position.index];
    return std::tie(readers[read.reader], read.antenna, read.epc, read.centi_dbm, position.index);
  };
  std::ranges::sort(order_, [&](const Position& left, const Position& right) {
    if (left.time != right.time) return left.time < right.time;
    if (!reads_.empty()) return content(left) < content(right);
    if (newest_first && left.line != right.line) return left.line > right.line;
    return left.index < right.index;
  });
}

InputFile::Entry ExportFile::next() {
  const Position& position = order_[given_++];
  Entry entry{position.time, static_cast<std::uint64_t>(position.line)};
  if (reads_.empty()) {
    entry.line = std::move(others_[position.index]);
  } else {
    entry.line = std::move(reads_[position.index]);
  }
  return entry;
}

std::uint64_t ExportFile::bytesDone() const {
  return order_.empty() ? size_ : size_ * given_ / order_.size();
}

}  // namespace edge
