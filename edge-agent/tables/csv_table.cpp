#include "edge-agent/tables/csv_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/error.h"
#include "core/source_file.h"
#include "core/text.h"
#include "edge-agent/tables/csv_records.h"
#include "edge-agent/tables/csv_value.h"

namespace edge::tables {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";
/// Reports often have a title and a date above the header.
constexpr int kMostRowsAboveHeader = 20;

[[noreturn]] void failAtLine(const CsvTable& table, int line, std::string_view cause) {
  throw Error(fmt::format("{}:{}: {}", table.file.string(), line, cause));
}

/// "Ship Notice" and "ship-notice" both head the column ship_notice.
std::string headingKey(std::string_view heading) {
  std::string key = lowerCase(heading);
  std::ranges::replace_if(key, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return key;
}

struct Header {
  char delimiter = ',';
  int line = 0;
  std::vector<std::string> headings;
  /// For each of the table's columns, its place in a record, or else headings.size().
  std::vector<std::size_t> places;
  std::size_t columns_found = 0;
};

Header asHeader(const CsvRecords& records, char delimiter, const Schema& schema) {
  Header header{delimiter, records.line()};
  for (const std::string& field : records.fields()) header.headings.push_back(headingKey(field));
  for (const Field& column : schema.fields) {
    const auto found = std::ranges::find(header.headings, headingKey(column.name));
    header.places.push_back(static_cast<std::size_t>(found - header.headings.begin()));
    if (found != header.headings.end()) ++header.columns_found;
  }
  return header;
}

/// The row and delimiter with which most of the table's columns are named.
Header likeliestHeader(const CsvTable& table, std::string_view text) {
  Header best;
  std::string first_fault;
  for (const char delimiter : kDelimiters) {
    CsvRecords records(text, delimiter);
    try {
      for (int row = 0; row <= kMostRowsAboveHeader && records.next(); ++row) {
        Header header = asHeader(records, delimiter, table.schema);
        if (header.columns_found == table.schema.fields.size()) return header;
        if (best.line == 0 || header.columns_found > best.columns_found) best = std::move(header);
      }
    } catch (const Error& fault) {
      // With the wrong delimiter, good quotes are out of place.
      if (first_fault.empty()) first_fault = fault.what();
    }
  }
  if (best.line == 0) {
    failAtLine(table, 1,
               first_fault.empty() ? "the file is empty; it needs a header" : first_fault);
  }
  return best;
}

Header findHeader(const CsvTable& table, std::string_view text) {
  Header header = likeliestHeader(table, text);
  std::vector<std::string_view> names;
  names.reserve(table.schema.fields.size());
  for (const Field& column : table.schema.fields) names.emplace_back(column.name);
  for (const std::string_view name : names) {
    const auto count = std::ranges::count(header.headings, headingKey(name));
    if (count == 1) continue;
    failAtLine(table, header.line,
               count > 1 ? fmt::format("the header has the column {} twice", quote(name))
                         : fmt::format("the header has no column {}; the table {} needs {}",
                                       quote(name), table.schema.name, fmt::join(names, ", ")));
  }
  return header;
}

/// Turns the records below the header into rows. It throws Error without a location.
class RowReader {
 public:
  RowReader(const CsvTable& table, Header header) : table_(table), header_(std::move(header)) {
    // Delimiters at the end of the header head nothing.
    while (header_.headings.back().empty()) header_.headings.pop_back();
  }

  /// As where two exports were joined.
  bool repeatsHeader(const std::vector<std::string>& fields) const {
    return std::ranges::all_of(header_.places, [&](std::size_t place) {
      return place < fields.size() && headingKey(fields[place]) == header_.headings[place];
    });
  }

  std::vector<Member> read(const std::vector<std::string>& fields, int line) {
    checkWidth(fields);
    std::vector<Member> row;
    row.reserve(header_.places.size());
    for (const Field& column : table_.schema.fields) {
      try {
        row.push_back({column.name, valueOf(fields[header_.places[row.size()]], column)});
      } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", column.name, error.what()));
      }
    }
    checkKey(row, fields, line);
    return row;
  }

 private:
  void checkWidth(const std::vector<std::string>& fields) const {
    std::size_t used = fields.size();
    while (fields[used - 1].empty()) --used;
    const std::size_t width = header_.headings.size();
    if (used > width) {
      throw Error(
          fmt::format("the row has {} values and the header {}; a value that holds {} must "
                      "stand between double quotes",
                      used, width, quote({&header_.delimiter, 1})));
    }
    if (fields.size() <= std::ranges::max(header_.places)) {
      throw Error(fmt::format("the row has only {} of {} values", fields.size(), width));
    }
  }

  Value valueOf(std::string_view field, const Field& column) {
    values_ += 1 + (column.type.kind == Kind::kList ? std::ranges::count(field, '|') : 0);
    if (std::cmp_greater(values_, kMostCsvValues)) {
      throw Error(fmt::format("the file has more than {} values", kMostCsvValues));
    }
    if (field.empty() && column.required) throw Error("it must not be empty");
    // Spreadsheets use semicolons where the comma is the decimal mark.
    return parseCsvValue(field, column.type, header_.delimiter == ';' ? ',' : '.');
  }

  void checkKey(const std::vector<Member>& row, const std::vector<std::string>& fields, int line) {
    if (table_.key.empty()) return;
    std::vector<Value> key;
    key.reserve(table_.key.size());
    for (const std::size_t column : table_.key) key.push_back(row[column].value);
    const auto [earlier, is_new] =
        line_of_key_.emplace(key.size() == 1 ? key.front() : Value::ofList(key), line);
    if (is_new) return;
    std::vector<std::string> spelt;
    spelt.reserve(table_.key.size());
    for (const std::size_t column : table_.key) {
      spelt.push_back(quote(fields[header_.places[column]]));
    }
    throw Error(
        fmt::format("the key {} is on line {} already", fmt::join(spelt, ", "), earlier->second));
  }

  const CsvTable& table_;
  Header header_;
  std::ptrdiff_t values_ = 0;
  std::unordered_map<Value, int, Value::Hash> line_of_key_;
};

}  // namespace

TableChange CsvTable::read() const { return parse(loadSource(file, kLargestCsvFile)->text); }

TableChange CsvTable::parse(std::string_view text) const {
  if (text.find('\0') != std::string_view::npos) {
    failAtLine(*this, 1, "this is no text file; save it as \"CSV UTF-8\"");
  }
  const Header header = findHeader(*this, text);
  RowReader rows(*this, header);
  TableChange change{kLongAgo, schema.name, TableChange::Op::kReplace};
  CsvRecords records(text, header.delimiter);
  try {
    while (records.next()) {
      if (records.line() <= header.line || rows.repeatsHeader(records.fields())) continue;
      change.rows.push_back(rows.read(records.fields(), records.line()));
    }
  } catch (const Error& error) {
    failAtLine(*this, records.line(), error.what());
  }
  return change;
}

}  // namespace edge::tables
