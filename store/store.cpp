#include "store/store.h"

#include <algorithm>
#include <bit>

#include "core/log.h"
#include "store/format.h"

namespace edge::store {
namespace {

/// Takes a few milliseconds, so that draining a backlog does not hold up new messages.
constexpr Sequence kMostRemovedAtOnce = 5000;

/// Adds to a counter, and says whether to log: at the first, and each time the total has doubled.
bool addAndTell(Counter& counter, std::int64_t amount) {
  const std::uint64_t before = counter.total();
  counter.add(amount);
  return std::bit_width(counter.total()) > std::bit_width(before);
}

}  // namespace

Sequence Store::State::delivered() const {
  if (positions.empty()) return extent.removed;
  Sequence least = extent.last;
  for (const auto& [uplink, position] : positions) least = std::min(least, position);
  return least;
}

Store::Store(const Options& options, Counters& counters)
    : lock_(options.data_dir),
      database_(openForWriting(options.data_dir, options.agent_id)),
      set_aside_(database_),
      insert_(database_,
              "INSERT INTO outbox (sequence, time, type, name, namespaces, body) "
              "VALUES (?, ?, ?, ?, ?, ?)"),
      remove_(database_, "DELETE FROM outbox WHERE sequence <= ?"),
      save_last_(database_, "UPDATE agent SET last_sequence = ?"),
      save_position_(database_, "REPLACE INTO uplink (name, position) VALUES (?, ?)"),
      max_bytes_(options.max_bytes),
      page_bytes_(database_.integer("PRAGMA page_size")),
      counters_(counters) {
  state_.extent.last = database_.integer("SELECT last_sequence FROM agent");
  const Sequence first = database_.integer("SELECT min(sequence) FROM outbox");
  state_.extent.removed = first > 0 ? first - 1 : state_.extent.last;
  adoptUplinks(options.uplinks);
}

void Store::adoptUplinks(const std::vector<std::string>& uplinks) {
  Statement select(database_, "SELECT name, position FROM uplink");
  std::map<std::string, Sequence> stored;
  for (auto rows = select.query(); rows.next();) stored.emplace(rows.text(0), rows.integer(1));

  Transaction transaction(database_);
  for (const std::string& uplink : uplinks) {
    const auto known = stored.extract(uplink);
    state_.positions[uplink] = known ? known.mapped() : state_.extent.removed;
    if (!known) save_position_.run(uplink, state_.extent.removed);
  }
  for (const auto& [uplink, position] : stored) {
    Statement(database_, "DELETE FROM uplink WHERE name = ?").run(uplink);
    log::info("store: uplink {} is no longer configured; it lacked {} messages", uplink,
              state_.extent.last - position);
  }
  transaction.commit();
}

void Store::commit(const Commit& commit, Time now) {
  State next = state_;
  Tally tally;
  Transaction transaction(database_);
  for (const auto& [uplink, progress] : commit.progress)
    advance(uplink, progress, now, next, tally);
  // Removing comes first, so that the new rows reuse the pages. It keeps up with any commit.
  const Sequence most = kMostRemovedAtOnce + std::ssize(commit.messages);
  removeUpTo(std::min(next.delivered(), next.extent.removed + most), next);
  add(commit.messages, now, next, tally);
  enforceCap(next, tally);
  transaction.commit();
  report(next, tally);
  state_ = std::move(next);
}

void Store::add(const std::vector<Message>& messages, Time now, State& next, Tally& tally) {
  for (const Message& message : messages) {
    if (message.fault.empty()) {
      insert_.run(++next.extent.last, now.time_since_epoch().count(),
                  static_cast<std::int64_t>(message.type), message.name, message.namespaces,
                  message.body);
    } else {
      set_aside_.addFaulty(message, now);
      ++tally.set_aside;
    }
  }
  if (next.extent.last != state_.extent.last) save_last_.run(next.extent.last);
}

void Store::advance(const std::string& uplink, const Progress& progress, Time now, State& next,
                    Tally& tally) {
  for (const Refusal& refusal : progress.refusals) {
    if (set_aside_.addRefused(uplink, refusal, now)) ++tally.set_aside;
  }
  Sequence& position = next.positions.at(uplink);
  if (progress.position <= position) return;
  position = progress.position;
  save_position_.run(uplink, position);
}

void Store::removeUpTo(Sequence sequence, State& next) {
  if (sequence <= next.extent.removed) return;
  remove_.run(sequence);
  next.extent.removed = sequence;
}

void Store::enforceCap(State& next, Tally& tally) {
  while ((next.used_bytes = usedBytes()) > max_bytes_) {
    const std::int64_t excess = next.used_bytes - max_bytes_;
    if (next.delivered() > next.extent.removed) {
      removeUpTo(next.delivered(), next);
    } else if (const std::int64_t count = set_aside_.removeOldest(excess); count > 0) {
      tally.dropped_set_aside += count;
    } else if (const Sequence up_to = oldestHolding(excess); up_to > next.extent.removed) {
      tally.dropped_undelivered += up_to - next.extent.removed;
      removeUpTo(up_to, next);
    } else {
      return;
    }
  }
}

Sequence Store::oldestHolding(std::int64_t bytes) {
  Statement sizes(database_, "SELECT sequence, length(body) FROM outbox ORDER BY sequence");
  Sequence up_to = 0;
  for (auto rows = sizes.query(); bytes > 0 && rows.next(); bytes -= rows.integer(1)) {
    up_to = rows.integer(0);
  }
  return up_to;
}

std::int64_t Store::usedBytes() {
  return page_bytes_ *
         (database_.integer("PRAGMA page_count") - database_.integer("PRAGMA freelist_count"));
}

void Store::report(const State& next, const Tally& tally) {
  counters_["store.commits"].add();
  counters_["store.messages"].add(next.extent.last - state_.extent.last);
  counters_["store.set_aside"].add(tally.set_aside);
  if (Counter& dropped = counters_["store.dropped.set_aside"];
      addAndTell(dropped, tally.dropped_set_aside)) {
    log::warning("store: full; the oldest {} messages set aside have been dropped",
                 dropped.total());
  }
  if (Counter& dropped = counters_["store.dropped.full"];
      addAndTell(dropped, tally.dropped_undelivered)) {
    log::error("store: full; the oldest {} undelivered messages have been dropped",
               dropped.total());
  }
  // The gap between the two marks keeps a store that hovers near one from filling the log.
  const std::int64_t percent = next.used_bytes * 100 / max_bytes_;
  if (percent >= 75 && !warned_nearly_full_) {
    log::warning("store: {}% full; at 100% the oldest messages are dropped", percent);
  }
  warned_nearly_full_ = percent >= (warned_nearly_full_ ? 50 : 75);
}

}  // namespace edge::store
