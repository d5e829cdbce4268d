#include "store/outbox.h"

#include <algorithm>

#include "store/tables.h"

namespace edge::store {

OutboxState OutboxState::load(Database& database) {
  OutboxState state;
  // Saving the last sequence at each commit would write one more page, so it is worked out.
  Sequence& last = state.extent.last = database.integer("SELECT last_sequence FROM agent");
  Statement positions(database, kPositionTable.select(""));
  for (auto rows = positions.query(); rows.next();) {
    if (!isIntact(rows)) database.failAsDamaged("an uplink's position has a wrong checksum");
    state.positions.emplace(rows.text(1), rows.integer(2));
    last = std::max(last, rows.integer(2));
  }
  const auto end = [&database](std::string_view order) {
    Statement select(database, kOutboxTable.select(order));
    auto rows = select.query();
    return rows.next() ? storedMessageIn(rows, database).sequence : 0;
  };
  last = std::max(last, end("ORDER BY sequence DESC"));
  const Sequence first = end("ORDER BY sequence");
  state.extent.removed = first > 0 ? first - 1 : last;
  return state;
}

Sequence OutboxState::position(const std::string& uplink) const {
  const auto found = positions.find(uplink);
  return found == positions.end() ? extent.removed : found->second;
}

Sequence OutboxState::delivered() const {
  if (positions.empty()) return extent.removed;
  Sequence least = extent.last;
  for (const auto& [uplink, position] : positions) least = std::min(least, position);
  return least;
}

StoredMessage storedMessageIn(const Statement::Rows& row, const Database& database) {
  if (!isIntact(row)) database.failAsDamaged("a message has a wrong checksum");
  return {row.integer(1),
          {.type = static_cast<Message::Type>(row.integer(3)),
           .name = std::string(row.text(4)),
           .body = std::string(row.text(6)),
           .namespaces = std::string(row.text(5)),
           .clock_unset = row.integer(7) != 0},
          row.time(2),
          std::string(row.text(8))};
}

void saveLastSequence(Database& database, Sequence last) {
  Statement(database, "UPDATE agent SET last_sequence = ?1, checksum = checksum('agent', id, ?1)")
      .run(last);
}

Outbox::Outbox(Database& database, OutboxState& state)
    : database_(database),
      state_(state),
      insert_(database, kOutboxTable.insert("REPLACE")),
      select_(database, kOutboxTable.select("WHERE sequence = ?")),
      next_for_(database, kOutboxTable.select(
                              "WHERE sequence > ? AND only_for IN ('', ?) ORDER BY sequence")),
      remove_(database, "DELETE FROM outbox WHERE sequence <= ?"),
      clear_positions_(database, "DELETE FROM position WHERE true"),
      insert_position_(database, kPositionTable.insert()) {}

void Outbox::add(const Message& message, Time now, std::string_view only_for) {
  insert_.run(++state_.extent.last, now, static_cast<std::int64_t>(message.type), message.name,
              message.namespaces, message.body, std::int64_t{message.clock_unset}, only_for);
}

std::optional<Message> Outbox::find(Sequence sequence) {
  auto rows = select_.query(sequence);
  if (!rows.next()) return std::nullopt;
  return storedMessageIn(rows, database_).message;
}

std::int64_t Outbox::correct(Sequence after, const std::function<void(Message&)>& correction) {
  Statement next(database_,
                 kOutboxTable.select("WHERE sequence > ? AND clock_unset ORDER BY sequence"));
  for (std::int64_t count = 0;; ++count) {
    StoredMessage stored;
    {
      auto rows = next.query(after);
      if (!rows.next()) return count;
      stored = storedMessageIn(rows, database_);
    }
    Message& message = stored.message;
    correction(message);
    after = stored.sequence;
    insert_.run(after, stored.time, static_cast<std::int64_t>(message.type), message.name,
                message.namespaces, message.body, std::int64_t{0}, std::string_view());
  }
}

void Outbox::setUplinks(const std::vector<std::string>& uplinks) {
  std::map<std::string, Sequence> positions;
  for (const std::string& uplink : uplinks) positions[uplink] = state_.position(uplink);
  state_.positions = std::move(positions);
}

void Outbox::advance(const std::string& uplink, Sequence position) {
  const auto found = state_.positions.find(uplink);
  if (found == state_.positions.end()) return;
  found->second = std::max(found->second, std::min(position, state_.extent.last));
}

void Outbox::skipGaps() {
  for (auto& [uplink, position] : state_.positions) {
    if (position == state_.extent.last) continue;
    auto rows = next_for_.query(position, uplink);
    position = rows.next() ? storedMessageIn(rows, database_).sequence - 1 : state_.extent.last;
  }
}

std::int64_t Outbox::removeUpTo(Sequence sequence) {
  if (sequence <= state_.extent.removed) return 0;
  remove_.run(sequence);
  state_.extent.removed = sequence;
  return database_.changedRows();
}

std::int64_t Outbox::discard(const Selection& selection) {
  if (selection.uplink.empty()) {
    saveLastSequence(database_, state_.extent.last);
    Statement(database_, "DELETE FROM outbox WHERE sequence BETWEEN ? AND ? AND ? IN ('', name)")
        .run(std::max(selection.first_id, state_.delivered() + 1), selection.last_id,
             selection.name);
    return database_.changedRows();
  }
  if (!state_.positions.contains(selection.uplink)) return 0;
  const std::int64_t count =
      Statement(database_,
                "SELECT count(*) FROM outbox WHERE sequence > ? AND sequence <= ? AND only_for IN "
                "('', ?)")
          .integer(state_.position(selection.uplink), selection.last_id, selection.uplink);
  advance(selection.uplink, selection.last_id);
  return count;
}

Sequence Outbox::oldestHolding(std::int64_t bytes) {
  Statement sizes(database_, kOutboxTable.select("ORDER BY sequence"));
  Sequence up_to = 0;
  for (auto rows = sizes.query(); bytes > 0 && rows.next();) {
    const StoredMessage stored = storedMessageIn(rows, database_);
    up_to = stored.sequence;
    bytes -= static_cast<std::int64_t>(footprint(stored.message));
  }
  return up_to;
}

void Outbox::save(const OutboxState& before) {
  const bool moved = state_.positions != before.positions;
  if (moved) {
    clear_positions_.run();
    for (const auto& [uplink, position] : state_.positions) insert_position_.run(uplink, position);
  }
  const Sequence last = state_.extent.last;
  const bool last_is_evident =
      state_.extent.removed < last ||
      std::ranges::any_of(state_.positions, [last](const auto& at) { return at.second == last; });
  if (last_is_evident || (!moved && state_.extent.removed == before.extent.removed)) return;
  saveLastSequence(database_, last);
}

}  // namespace edge::store
