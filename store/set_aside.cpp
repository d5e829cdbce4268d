#include "store/set_aside.h"

#include "store/tables.h"

namespace edge::store {

std::vector<SetAsideMessage> selectSetAside(Database& database, const Selection& selection,
                                            std::size_t bytes) {
  Statement select(database, kSetAsideTable.select("WHERE id BETWEEN ? AND ? AND ? IN ('', uplink) "
                                                   "AND ? IN ('', name) ORDER BY id"));
  std::vector<SetAsideMessage> found;
  std::size_t taken = 0;
  auto rows = select.query(selection.first_id, selection.last_id, selection.uplink, selection.name);
  while (taken < bytes && rows.next()) {
    if (!isIntact(rows)) database.failAsDamaged("a message set aside has a wrong checksum");
    found.push_back({rows.integer(1),
                     rows.time(2),
                     std::string(rows.text(3)),
                     {.type = static_cast<Message::Type>(rows.integer(6)),
                      .name = std::string(rows.text(7)),
                      .body = std::string(rows.text(9)),
                      .namespaces = std::string(rows.text(8)),
                      .fault = std::string(rows.text(5))}});
    taken += footprint(found.back().message);
  }
  return found;
}

SetAsideState SetAsideState::load(Database& database) {
  const std::int64_t last_id = database.integer(
      "SELECT max(coalesce((SELECT max(id) FROM set_aside), 0), coalesce(max(seq), 0)) "
      "FROM sqlite_sequence");
  return {database.integer("SELECT count(*) FROM set_aside"), last_id};
}

SetAside::SetAside(Database& database, SetAsideState& state)
    : state_(state),
      insert_(database, kSetAsideTable.insert()),
      sizes_(database, "SELECT id, length(reason) + length(body) FROM set_aside ORDER BY id"),
      remove_(database, "DELETE FROM set_aside WHERE id BETWEEN ? AND ?") {}

void SetAside::addFaulty(const Message& message, std::string_view reason, Time now) {
  insert_.run(++state_.last_id, now, std::monostate(), std::monostate(), reason,
              static_cast<std::int64_t>(message.type), message.name, message.namespaces,
              message.body);
  ++state_.count;
}

void SetAside::addRefused(const Message& message, const std::string& uplink, const Refusal& refusal,
                          Time now) {
  insert_.run(++state_.last_id, now, uplink, refusal.sequence, refusal.reason,
              static_cast<std::int64_t>(message.type), message.name, message.namespaces,
              message.body);
  ++state_.count;
}

void SetAside::remove(std::int64_t id) {
  remove_.run(id, id);
  state_.count -= remove_.database().changedRows();
}

std::int64_t SetAside::removeOldest(std::int64_t bytes) {
  std::int64_t last_id = 0;
  for (auto rows = sizes_.query(); bytes > 0 && rows.next(); bytes -= rows.integer(1)) {
    last_id = rows.integer(0);
  }
  remove_.run(std::int64_t{0}, last_id);
  const std::int64_t count = remove_.database().changedRows();
  state_.count -= count;
  return count;
}

}  // namespace edge::store
