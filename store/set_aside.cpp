#include "store/set_aside.h"

namespace edge::store {

SetAside::SetAside(Database& database)
    : add_faulty_(database,
                  "INSERT INTO set_aside (time, reason, type, name, namespaces, body) "
                  "VALUES (?, ?, ?, ?, ?, ?)"),
      add_refused_(database,
                   "INSERT INTO set_aside "
                   "(time, uplink, reason, sequence, type, name, namespaces, body) "
                   "SELECT ?, ?, ?, sequence, type, name, namespaces, body "
                   "FROM outbox WHERE sequence = ? RETURNING id"),
      sizes_(database, "SELECT id, length(reason) + length(body) FROM set_aside ORDER BY id"),
      remove_(database, "DELETE FROM set_aside WHERE id <= ?") {}

void SetAside::addFaulty(const Message& message, Time now) {
  add_faulty_.run(now.time_since_epoch().count(), message.fault,
                  static_cast<std::int64_t>(message.type), message.name, message.namespaces,
                  message.body);
}

bool SetAside::addRefused(const std::string& uplink, const Refusal& refusal, Time now) {
  return add_refused_
      .query(now.time_since_epoch().count(), uplink, refusal.reason, refusal.sequence)
      .next();
}

std::int64_t SetAside::removeOldest(std::int64_t bytes) {
  std::int64_t count = 0;
  std::int64_t last_id = 0;
  for (auto rows = sizes_.query(); bytes > 0 && rows.next(); bytes -= rows.integer(1)) {
    last_id = rows.integer(0);
    ++count;
  }
  if (count > 0) remove_.run(last_id);
  return count;
}

}  // namespace edge::store
