#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/time.h"
#include "store/commit.h"
#include "store/sqlite.h"

namespace edge::store {

/// How far the outbox reaches, and how far each uplink has come through it.
struct OutboxState {
  static OutboxState load(Database& database);

  /// For an uplink that is not known, where a new one would start.
  Sequence position(const std::string& uplink) const;
  /// The message up to which every uplink is done. With no uplink, nothing counts as delivered.
  Sequence delivered() const;

  Extent extent;
  std::map<std::string, Sequence> positions;
};

/// The message in a row of kOutboxTable.select(). Throws Damage.
StoredMessage storedMessageIn(const Statement::Rows& row, const Database& database);

/// For when no row shows it any more.
void saveLastSequence(Database& database, Sequence last);

/// Changes the tables of messages to be sent and of positions, and `state` with them. Use it inside
/// a transaction, and end that with save().
class Outbox {
 public:
  Outbox(Database& database, OutboxState& state);

  /// `only_for` names the one uplink that is to send it, or is "" for all.
  void add(const Message& message, Time now, std::string_view only_for = "");
  std::optional<Message> find(Sequence sequence);

  /// See Batch::correct. Gives how many messages after `after` it changed.
  std::int64_t correct(Sequence after, const std::function<void(Message&)>& correction);

  void setUplinks(const std::vector<std::string>& uplinks);
  /// Positions only move on, and one for an unknown uplink is ignored.
  void advance(const std::string& uplink, Sequence position);
  /// Moves each uplink past what is not there for it: dropped, lost, or only for another.
  void skipGaps();

  /// Gives how many messages that was.
  std::int64_t removeUpTo(Sequence sequence);
  /// See Request::Action::kDiscardUndelivered. Gives how many messages that was.
  std::int64_t discard(const Selection& selection);
  /// The message up to which the outbox holds about `bytes`.
  Sequence oldestHolding(std::int64_t bytes);

  /// Writes the positions, if they differ from those `before`.
  void save(const OutboxState& before);

 private:
  Database& database_;
  OutboxState& state_;
  Statement insert_;
  Statement select_;
  Statement next_for_;
  Statement remove_;
  Statement clear_positions_;
  Statement insert_position_;
};

}  // namespace edge::store
