#include "edge-agent/replay/recording_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/error.h"
#include "core/source_file.h"

namespace edge {
namespace {

bool comesAfter(const RecordingFile::Entry& left, const RecordingFile::Entry& right) {
  return std::tie(left.time, left.line_number) > std::tie(right.time, right.line_number);
}

/// For a line that could not be parsed because the whole file has another form.
std::string_view hintFor(std::string_view line) {
  if (line.find("}\r{") != std::string_view::npos)
    return "; lines must end with LF or CRLF, not CR";
  if (line.starts_with('[')) return "; write one event a line, not an array (jq -c '.[]' does so)";
  return "";
}

}  // namespace

RecordingFile::RecordingFile(std::string name, std::ifstream file, Context context)
    : InputFile(std::move(name)), context_(std::move(context)), file_(std::move(file)) {
  fill();
}

void RecordingFile::fill() {
  const std::span<char> buffer = context_.buffer;
  while (file_.good() && in_order_.size() + stragglers_.size() < context_.look_ahead) {
    file_.getline(buffer.data(), std::ssize(buffer));
    ++line_number_;
    bytes_read_ += static_cast<std::uint64_t>(file_.gcount());
    if (file_.fail() && !file_.eof() && !file_.bad()) {
      context_.on_bad_line(
          fmt::format("{}:{}: longer than {} MiB", name(), line_number_, buffer.size() >> 20));
      file_.clear();
      file_.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    } else if (!file_.fail()) {
      take({buffer.data(), static_cast<std::size_t>(file_.gcount() - (file_.eof() ? 0 : 1))});
    }
  }
  if (file_.bad()) {
    throw Error(fmt::format("{}: {}", name(), std::generic_category().message(errno)));
  }
}

void RecordingFile::take(std::string_view text) {
  if (line_number_ == 1) text = withoutByteOrderMark(text, name());
  if (text.find_first_not_of(" \t\r") == std::string_view::npos) return;
  Entry entry{.line_number = line_number_};
  try {
    entry.line = recording::parseLine(text, context_.catalog, context_.readers);
  } catch (const Error& error) {
    context_.on_bad_line(
        fmt::format("{}:{}: {}{}", name(), line_number_, error.what(), hintFor(text)));
    return;
  }
  entry.time = recording::timeOf(entry.line);
  if (in_order_.empty() || in_order_.back().time <= entry.time) {
    in_order_.push_back(std::move(entry));
  } else {
    stragglers_.push_back(std::move(entry));
    std::ranges::push_heap(stragglers_, comesAfter);
  }
}

bool RecordingFile::stragglerIsNext() const {
  return !stragglers_.empty() &&
         (in_order_.empty() || comesAfter(in_order_.front(), stragglers_.front()));
}

Time RecordingFile::nextTime() const {
  if (stragglerIsNext()) return stragglers_.front().time;
  return in_order_.empty() ? kNever : in_order_.front().time;
}

std::uint64_t RecordingFile::bytesDone() const {
  if (line_number_ == 0) return 0;
  return bytes_read_ - bytes_read_ / line_number_ * (in_order_.size() + stragglers_.size());
}

RecordingFile::Entry RecordingFile::next() {
  Entry entry;
  if (stragglerIsNext()) {
    std::ranges::pop_heap(stragglers_, comesAfter);
    entry = std::move(stragglers_.back());
    stragglers_.pop_back();
  } else {
    entry = std::move(in_order_.front());
    in_order_.pop_front();
  }
  fill();
  return entry;
}

}  // namespace edge
