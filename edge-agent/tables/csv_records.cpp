#include "edge-agent/tables/csv_records.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"

namespace edge::tables {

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

CsvRecords::CsvRecords(std::string_view text, char delimiter)
    : rest_(text), parser_(std::make_unique<csv_parser>()) {
  // libcsv grows a field's buffer by this much at a time, and not by doubling.
  constexpr std::size_t kBufferStep = std::size_t{1} << 20;
  csv_init(parser_.get(), CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(delimiter));
  csv_set_blk_size(parser_.get(), std::min(kBufferStep, text.size() + 1));
}

CsvRecords::~CsvRecords() { csv_free(parser_.get()); }

bool CsvRecords::next() {
  while (!rest_.empty()) {
    readRecord();
    if (!std::ranges::all_of(fields_, &std::string::empty)) return true;
  }
  return false;
}

// libcsv counts no lines, so it is given one at a time.
void CsvRecords::readRecord() {
  fields_.clear();
  complete_ = false;
  first_line_ = lines_taken_ + 1;
  while (!complete_ && !rest_.empty()) {
    const std::string_view line = takeLine();
    if (csv_parse(parser_.get(), line.data(), line.size(), onField, onRecordEnd, this) !=
        line.size()) {
      throw Error(R"(a quote is out of place; write a value that holds one as "5"" pipe")");
    }
  }
  if (!complete_ && csv_fini(parser_.get(), onField, onRecordEnd, this) != 0) {
    throw Error("a quote is opened and never closed");
  }
  if (fields_.size() > kMostFields) {
    throw Error(fmt::format("a row has more than {} values", kMostFields));
  }
}

std::string_view CsvRecords::takeLine() {
  std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size() - 1);
  if (rest_.substr(end).starts_with("\r\n")) ++end;
  const std::string_view line = rest_.substr(0, end + 1);
  rest_.remove_prefix(line.size());
  ++lines_taken_;
  return line;
}

void CsvRecords::onField(void* bytes, std::size_t size, void* self) {
  std::vector<std::string>& fields = static_cast<CsvRecords*>(self)->fields_;
  if (fields.size() > kMostFields) return;
  fields.emplace_back(withoutBlanks({static_cast<const char*>(bytes), size}));
}

void CsvRecords::onRecordEnd(int /*terminator*/, void* self) {
  static_cast<CsvRecords*>(self)->complete_ = true;
}

}  // namespace edge::tables
