#include "store/set_aside.h"

namespace edge::store {
namespace {

/// A row's bytes, with an allowance for its short columns.
std::string withRowSize(const std::string& before, const std::string& after = "") {
  return before + " length(CAST(reason || namespaces || body AS BLOB)) + 100 " + after;
}

std::int64_t returnedSize(Statement::Rows rows) { return rows.next() ? rows.integer(0) : 0; }

}  // namespace

SetAside::SetAside(Database& database)
    : add_faulty_(database,
                  withRowSize("INSERT INTO set_aside (time, reason, type, name, namespaces, body) "
                              "VALUES (?, ?, ?, ?, ?, ?) RETURNING")),
      add_refused_(database,
                   withRowSize("INSERT INTO set_aside "
                               "(time, uplink, reason, sequence, type, name, namespaces, body) "
                               "SELECT ?, ?, ?, sequence, type, name, namespaces, body "
                               "FROM outbox WHERE sequence = ? RETURNING")),
      sizes_(database, withRowSize("SELECT id,", "FROM set_aside ORDER BY id")),
      remove_(database, "DELETE FROM set_aside WHERE id <= ?") {}

std::int64_t SetAside::addFaulty(const Message& message, Time now) {
  return returnedSize(add_faulty_.query(now.time_since_epoch().count(), message.fault,
                                        static_cast<std::int64_t>(message.type), message.name,
                                        message.namespaces, message.body));
}

std::int64_t SetAside::addRefused(const std::string& uplink, const Refusal& refusal, Time now) {
  return returnedSize(
      add_refused_.query(now.time_since_epoch().count(), uplink, refusal.reason, refusal.sequence));
}

SetAside::Amount SetAside::removeOldest(std::int64_t bytes) {
  Amount removed;
  std::int64_t last_id = 0;
  for (auto rows = sizes_.query(); removed.bytes < bytes && rows.next();) {
    last_id = rows.integer(0);
    removed.bytes += rows.integer(1);
    ++removed.messages;
  }
  remove_.run(last_id);
  return removed;
}

std::int64_t SetAside::totalBytes() {
  std::int64_t total = 0;
  for (auto rows = sizes_.query(); rows.next();) total += rows.integer(1);
  return total;
}

}  // namespace edge::store
