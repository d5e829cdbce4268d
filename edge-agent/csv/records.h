#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;  // NOLINT(readability-identifier-naming): libcsv's name

namespace edge::csv {

/// Without the blanks around it, no-break spaces included.
std::string_view withoutBlanks(std::string_view text);

/// Splits CSV text into records, one at a time. Records with nothing but blanks are passed over.
class Records {
 public:
  /// As wide as a spreadsheet can be.
  static constexpr std::size_t kMostFields = 16'384;

  /// `text` outlives it.
  Records(std::string_view text, char delimiter);
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  ~Records();

  /// False after the last. Throws Error, without a location, for a misplaced quote or more than
  /// kMostFields; the next call goes on below that record.
  bool next();

  /// Without their quotes and blanks.
  const std::vector<std::string>& fields() const { return fields_; }
  /// Where the present record begins.
  int line() const { return first_line_; }
  int lastLine() const { return lines_taken_; }

 private:
  void startParser();
  [[noreturn]] void failQuote(const char* cause);
  void readRecord();
  std::string_view takeLine();

  static void onField(void* bytes, std::size_t size, void* self);
  static void onRecordEnd(int terminator, void* self);

  std::string_view rest_;
  char delimiter_;
  std::unique_ptr<csv_parser> parser_;
  std::vector<std::string> fields_;
  bool complete_ = false;
  int lines_taken_ = 0;
  int first_line_ = 0;
};

}  // namespace edge::csv
