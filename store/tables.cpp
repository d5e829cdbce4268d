#include "store/tables.h"

#include <fmt/core.h>

#include <algorithm>

namespace edge::store {
namespace {

std::string parameters(std::size_t count) {
  std::string list = "?1";
  for (std::size_t number = 2; number <= count; ++number) list += fmt::format(", ?{}", number);
  return list;
}

}  // namespace

std::size_t Table::width() const { return std::ranges::count(columns, ',') + 1; }

std::string Table::insert(std::string_view verb) const {
  return fmt::format("{0} INTO {1} ({2}, checksum) VALUES ({3}, checksum('{1}', {3}))", verb, name,
                     columns, parameters(width()));
}

std::string Table::select(std::string_view clauses) const {
  // Rows written in format 1 have no checksum.
  return fmt::format("SELECT checksum IS NULL OR checksum = checksum('{0}', {1}), {1} FROM {0} {2}",
                     name, columns, clauses);
}

void verifyAllRows(Database& database) {
  // The cache may hold pages as they were before the damage.
  database.execute("PRAGMA shrink_memory");
  if (database.integer("SELECT quick_check = 'ok' FROM pragma_quick_check(1)") == 0)
    database.failAsDamaged("its pages do not fit together");
  for (const Table* table : kTables) {
    Statement select(database, table->select(""));
    for (auto rows = select.query(); rows.next();) {
      if (!isIntact(rows))
        database.failAsDamaged(fmt::format("a row of {} has a wrong checksum", table->name));
    }
  }
}

}  // namespace edge::store
