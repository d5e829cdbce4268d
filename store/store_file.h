#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/time.h"
#include "store/address.h"
#include "store/commit.h"
#include "store/journal.h"
#include "store/limits.h"
#include "store/outbox.h"
#include "store/set_aside.h"
#include "store/sqlite.h"

namespace edge::store {

/// What a store holds, in figures.
struct Contents {
  OutboxState outbox;
  SetAsideState set_aside;
  JournalState journal;
  std::int64_t used_bytes = 0;
  /// Pages inside the file that can be used again.
  std::int64_t free_bytes = 0;
};

/// What a commit did with messages.
struct Tally {
  std::int64_t added = 0;
  std::int64_t corrected = 0;
  std::int64_t set_aside = 0;
  std::int64_t retried = 0;
  std::int64_t discarded = 0;
  std::int64_t dropped_set_aside = 0;
  std::int64_t dropped_undelivered = 0;
};

/// What holds for every commit, until the site changes.
struct Policy {
  Limits limits;
  /// A new one starts at the oldest message kept, and one that is no longer named is forgotten.
  /// Nothing leaves them as they are.
  std::optional<std::vector<std::string>> uplinks;
  /// Messages up to this one are from earlier runs.
  Sequence run_start = 0;
};

/// The size at which messages are dropped. It is above the cap only if the state would otherwise
/// leave them next to no room.
std::int64_t capInForce(const Contents& contents, const Limits& limits);

/// An open, sound store file. It turns a Commit into one transaction, and keeps to the limits.
class StoreFile {
 public:
  /// Throws Refused, Damage, DiskFull or another Error.
  StoreFile(const Address& address, std::string_view agent_id);

  /// Returns once the disk has all of it. After an exception nothing has changed.
  Tally commit(const Commit& commit, const Policy& policy, Time now);

  /// Frees at least `bytes` of history, or all, in a transaction of its own. False if there is
  /// none.
  bool removeHistory(std::int64_t bytes);

  /// Keeps the file to its present size, or `least_bytes`, and its log short: for a full disk.
  void stopGrowing(std::int64_t least_bytes, std::int64_t log_bytes);
  void allowGrowth();

  /// Keeps closing from writing to a file that is known to be damaged.
  void abandon() { database_.checkpointOnClose(false); }

  const Contents& contents() const { return contents_; }

 private:
  template <typename Change>
  void transact(const Change& change);
  void recordProgress(const std::string& uplink, const Progress& progress, Time now, Tally& tally);
  void carryOut(const Request& request, Time now, Tally& tally);
  void addMessages(const Commit& commit, const Policy& policy, Time now, Tally& tally);
  void enforceCap(const Limits& limits, Tally& tally);
  std::int64_t measure();

  Database database_;
  std::int64_t page_bytes_;
  Contents contents_;
  Outbox outbox_;
  SetAside set_aside_;
  Journal journal_;
};

}  // namespace edge::store
