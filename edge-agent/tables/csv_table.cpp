#include "edge-agent/tables/csv_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/error.h"
#include "edge-agent/csv/sheet.h"
#include "edge-agent/csv/text.h"
#include "edge-agent/csv/values.h"

namespace edge::tables {
namespace {

[[noreturn]] void failAtLine(const CsvTable& table, int line, std::string_view cause) {
  throw Error(fmt::format("{}:{}: {}", table.file.string(), line, cause));
}

csv::Sheet findSheet(const CsvTable& table, std::string_view text) {
  const auto columns_named = [&](const std::vector<std::string>& headings) {
    return std::ranges::count_if(table.schema.fields, [&](const Field& column) {
      return std::ranges::find(headings, csv::headingKey(column.name)) != headings.end();
    });
  };
  try {
    return csv::Sheet::withLikeliestHeader(text, columns_named);
  } catch (const Error& error) {
    failAtLine(table, 1, error.what());
  }
}

/// For each of the table's columns, its place in a record.
std::vector<std::size_t> placesOfColumns(const CsvTable& table, const csv::Sheet& sheet) {
  std::vector<std::string_view> names;
  names.reserve(table.schema.fields.size());
  for (const Field& column : table.schema.fields) names.emplace_back(column.name);
  std::vector<std::size_t> places;
  for (const std::string_view name : names) {
    const std::string key = csv::headingKey(name);
    if (const auto count = std::ranges::count(sheet.headings, key); count != 1) {
      failAtLine(table, sheet.header_line,
                 count > 1 ? fmt::format("the header has the column {} twice", quote(name))
                           : fmt::format("the header has no column {}; the table {} needs {}",
                                         quote(name), table.schema.name, fmt::join(names, ", ")));
    }
    places.push_back(
        static_cast<std::size_t>(std::ranges::find(sheet.headings, key) - sheet.headings.begin()));
  }
  return places;
}

/// Turns the records below the header into rows.
class RowReader {
 public:
  RowReader(const CsvTable& table, const csv::Sheet& sheet)
      : table_(table),
        sheet_(sheet),
        places_(placesOfColumns(table, sheet)),
        values_(sheet, {.calendar = table.calendar}) {}

  /// Throws Error without a location.
  std::vector<Member> read(const std::vector<std::string>& fields, int line) {
    sheet_.checkWidth(fields, std::ranges::max(places_));
    std::vector<Member> row;
    row.reserve(places_.size());
    for (const Field& column : table_.schema.fields) {
      try {
        const std::size_t place = places_[row.size()];
        row.push_back({column.name, valueOf(fields[place], place, column)});
      } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", column.name, error.what()));
      }
    }
    checkKey(row, fields, line);
    return row;
  }

 private:
  Value valueOf(std::string_view field, std::size_t place, const Field& column) {
    value_count_ += 1 + (column.type.kind == Kind::kList ? std::ranges::count(field, '|') : 0);
    if (std::cmp_greater(value_count_, kMostCsvValues)) {
      throw Error(fmt::format("the file has more than {} values", kMostCsvValues));
    }
    if (field.empty() && column.required) throw Error("it must not be empty");
    return values_.read(field, place, column.type);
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
      spelt.push_back(quote(fields[places_[column]]));
    }
    throw Error(
        fmt::format("the key {} is on line {} already", fmt::join(spelt, ", "), earlier->second));
  }

  const CsvTable& table_;
  const csv::Sheet& sheet_;
  std::vector<std::size_t> places_;
  csv::Values values_;
  std::ptrdiff_t value_count_ = 0;
  std::unordered_map<Value, int, Value::Hash> line_of_key_;
};

}  // namespace

TableChange CsvTable::read() const { return parse(csv::loadText(file, kLargestCsvFile)); }

TableChange CsvTable::parse(std::string_view text) const {
  const csv::Sheet sheet = findSheet(*this, text);
  RowReader rows(*this, sheet);
  TableChange change{kLongAgo, schema.name, TableChange::Op::kReplace};
  sheet.forEachRow(
      [&](const csv::Records& row) { change.rows.push_back(rows.read(row.fields(), row.line())); },
      [&](const csv::Records& row, const Error& error) {
        failAtLine(*this, row.line(), error.what());
      });
  return change;
}

}  // namespace edge::tables
