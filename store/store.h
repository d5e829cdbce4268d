#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/counters.h"
#include "core/time.h"
#include "store/commit.h"
#include "store/folder_lock.h"
#include "store/set_aside.h"
#include "store/sqlite.h"

namespace edge::store {

/// The one connection that writes to an agent's SQLite file. It has no thread and reads no clock.
///
/// A message stays until every uplink is past it; with no uplink at all, it just stays. At the size
/// cap the oldest make way: first those delivered, then those set aside, then the undelivered.
class Store {
 public:
  struct Options {
    std::filesystem::path data_dir;
    std::string agent_id;
    /// A new one starts at the oldest message kept. One that is no longer named is forgotten.
    std::vector<std::string> uplinks;
    std::int64_t max_bytes = 0;
  };

  /// Throws Error if the folder is in use or the file is not this agent's store.
  Store(const Options& options, Counters& counters);

  /// Returns once the disk has all of it. After an Error nothing has changed, and the same commit
  /// may be tried again.
  void commit(const Commit& commit, Time now);

  Extent extent() const { return state_.extent; }
  Sequence position(const std::string& uplink) const { return state_.positions.at(uplink); }

  /// Delivered messages go a few thousand at a time, to keep commits short. True while some remain.
  bool hasDeliveredMessages() const { return state_.delivered() > state_.extent.removed; }

 private:
  /// Mirrors the file. A commit works on a copy, which takes over only if it succeeds.
  struct State {
    Extent extent;
    std::map<std::string, Sequence> positions;
    std::int64_t used_bytes = 0;

    Sequence delivered() const;
  };

  /// What a commit did, to be counted if it succeeds.
  struct Tally {
    std::int64_t set_aside = 0;
    std::int64_t dropped_set_aside = 0;
    std::int64_t dropped_undelivered = 0;
  };

  void adoptUplinks(const std::vector<std::string>& uplinks);
  void add(const std::vector<Message>& messages, Time now, State& next, Tally& tally);
  void advance(const std::string& uplink, const Progress& progress, Time now, State& next,
               Tally& tally);
  void removeUpTo(Sequence sequence, State& next);
  void enforceCap(State& next, Tally& tally);
  /// The message up to which the outbox holds about `bytes`.
  Sequence oldestHolding(std::int64_t bytes);
  std::int64_t usedBytes();
  void report(const State& next, const Tally& tally);

  FolderLock lock_;
  Database database_;
  SetAside set_aside_;
  Statement insert_;
  Statement remove_;
  Statement save_last_;
  Statement save_position_;
  std::int64_t max_bytes_;
  std::int64_t page_bytes_;
  Counters& counters_;
  State state_;
  bool warned_nearly_full_ = false;
};

}  // namespace edge::store
