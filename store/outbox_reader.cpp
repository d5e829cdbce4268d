#include "store/outbox_reader.h"

#include "store/tables.h"

namespace edge::store {

OutboxReader::OutboxReader(const Address& address)
    : database_(address.file(), Database::Access::kRead, address.vfs),
      select_(database_, kOutboxTable.select("WHERE sequence > ?1 AND (only_for IN ('', ?2) OR "
                                             "?2 = '') ORDER BY sequence")) {
  // Each page is read once, so a large cache would hold nothing of use.
  database_.execute("PRAGMA cache_size = 32; PRAGMA cell_size_check = ON");
}

std::vector<StoredMessage> OutboxReader::after(const std::string& uplink, Sequence position,
                                               std::size_t bytes) {
  std::vector<StoredMessage> found;
  std::size_t taken = 0;
  for (auto rows = select_.query(position, uplink); taken < bytes && rows.next();) {
    found.push_back(storedMessageIn(rows, database_));
    if (found.back().sequence <= position) database_.failAsDamaged("messages are out of order");
    position = found.back().sequence;
    taken += footprint(found.back().message);
  }
  return found;
}

OutboxState OutboxReader::state() {
  const Transaction view(database_, Database::Access::kRead);
  return OutboxState::load(database_);
}

std::int64_t OutboxReader::backlog(const std::string& uplink, Sequence position) {
  return Statement(database_,
                   "SELECT count(*) FROM outbox WHERE sequence > ? AND only_for IN ('', ?)")
      .integer(position, uplink);
}

std::vector<SetAsideMessage> OutboxReader::setAside(const Selection& selection, std::size_t bytes) {
  return selectSetAside(database_, selection, bytes);
}

}  // namespace edge::store
