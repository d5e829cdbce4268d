#include "edge-agent/csv/records.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"

namespace edge::csv {

std::string_view withoutBlanks(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\r", "\n", "\u00A0"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

Records::Records(std::string_view text, char delimiter)
    : rest_(text), delimiter_(delimiter), parser_(std::make_unique<csv_parser>()) {
  startParser();
}

Records::~Records() { csv_free(parser_.get()); }

void Records::startParser() {
  // libcsv grows a field's buffer by this much at a time, and not by doubling.
  constexpr std::size_t kBufferStep = std::size_t{1} << 20;
  csv_init(parser_.get(), CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(delimiter_));
  csv_set_blk_size(parser_.get(), std::min(kBufferStep, rest_.size() + 1));
}

void Records::failQuote(const char* cause) {
  csv_free(parser_.get());
  startParser();
  throw Error(cause);
}

bool Records::next() {
  while (!rest_.empty()) {
    readRecord();
    if (!std::ranges::all_of(fields_, &std::string::empty)) return true;
  }
  return false;
}

// libcsv counts no lines, so it is given one at a time.
void Records::readRecord() {
  fields_.clear();
  complete_ = false;
  first_line_ = lines_taken_ + 1;
  while (!complete_ && !rest_.empty()) {
    const std::string_view line = takeLine();
    if (csv_parse(parser_.get(), line.data(), line.size(), onField, onRecordEnd, this) !=
        line.size()) {
      failQuote(R"(a quote is out of place; write a value that holds one as "5"" pipe")");
    }
  }
  if (!complete_ && csv_fini(parser_.get(), onField, onRecordEnd, this) != 0) {
    failQuote("a quote is opened and never closed");
  }
  if (fields_.size() > kMostFields) {
    throw Error(fmt::format("a row has more than {} values", kMostFields));
  }
}

std::string_view Records::takeLine() {
  std::size_t end = 0;
  while (end + 1 < rest_.size() && rest_[end] != '\n' && rest_[end] != '\r') ++end;
  if (rest_.substr(end).starts_with("\r\n")) ++end;
  const std::string_view line = rest_.substr(0, end + 1);
  rest_.remove_prefix(line.size());
  ++lines_taken_;
  return line;
}

void Records::onField(void* bytes, std::size_t size, void* self) {
  std::vector<std::string>& fields = static_cast<Records*>(self)->fields_;
  if (fields.size() > kMostFields) return;
  fields.emplace_back(withoutBlanks({static_cast<const char*>(bytes), size}));
}

void Records::onRecordEnd(int /*terminator*/, void* self) {
  static_cast<Records*>(self)->complete_ = true;
}

}  // namespace edge::csv
