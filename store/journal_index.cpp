#include "store/journal_index.h"

#include <limits>
#include <numeric>
#include <string>

namespace edge::store {
namespace {

constexpr const char* kSelectJournalRow =
    "SELECT id, first, last, checkpoint, running_time, bytes_before, length(bytes) FROM journal ";

std::optional<JournalRow> journalRowAt(Statement& select, std::int64_t id) {
  auto rows = select.query(id);
  if (!rows.next()) return std::nullopt;
  // Checking the checksum would mean reading the bytes. This keeps sums from overflowing.
  for (int column = 0; column < 6; ++column) {
    if (rows.time(column) < kLongAgo || rows.time(column) > kNever) {
      select.database().failAsDamaged("the journal has an impossible number");
    }
  }
  return JournalRow{rows.integer(0),           rows.time(1),    rows.time(2),   rows.integer(3),
                    Duration(rows.integer(4)), rows.integer(5), rows.integer(6)};
}

}  // namespace

JournalIndex::JournalIndex(Database& database)
    : forwards_(database, std::string(kSelectJournalRow) + "WHERE id >= ? ORDER BY id"),
      backwards_(database, std::string(kSelectJournalRow) + "WHERE id <= ? ORDER BY id DESC") {}

std::optional<JournalRow> JournalIndex::atOrAfter(std::int64_t id) {
  return journalRowAt(forwards_, id);
}

std::optional<JournalRow> JournalIndex::atOrBefore(std::int64_t id) {
  return journalRowAt(backwards_, id);
}

std::optional<JournalRow> JournalIndex::newest() {
  return atOrBefore(std::numeric_limits<std::int64_t>::max());
}

std::int64_t JournalIndex::firstThat(const std::function<bool(const JournalRow&)>& reached) {
  std::int64_t low = oldest().value_or(JournalRow{.id = 1}).id;
  std::int64_t high = newest().value_or(JournalRow{}).id + 1;
  while (low < high) {
    const std::int64_t middle = std::midpoint(low, high);
    if (const auto row = atOrAfter(middle); row && !reached(*row)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace edge::store
