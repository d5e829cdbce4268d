#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/counters.h"
#include "core/time.h"
#include "store/address.h"
#include "store/ballast.h"
#include "store/commit.h"
#include "store/folder_lock.h"
#include "store/health.h"
#include "store/limits.h"
#include "store/repair.h"
#include "store/store_file.h"

namespace edge::store {

/// The one connection that writes to an agent's SQLite file, and what keeps it going through a full
/// disk and damage. It has no thread and reads no clock.
///
/// A message stays until every uplink is past it; with no uplink at all, it just stays. At the size
/// cap the oldest make way: first history, then messages set aside, then the undelivered.
class Store {
 public:
  struct Options {
    Address address;
    std::string agent_id;
    /// See Policy.
    std::optional<std::vector<std::string>> uplinks;
    Limits limits;
    std::int64_t ballast_bytes = std::int64_t{8} << 20;
  };

  /// Repairs a damaged file. On a disk too full to open it, each commit tries again. Throws Error
  /// if the folder is in use or unusable, or the file is not this agent's store. No reader in this
  /// process may have the store open yet: see WriteAheadLog::scan().
  Store(const Options& options, Counters& counters);

  /// Returns once the disk has all of it. After an Error none of it is stored, and the same commit
  /// may be tried again.
  void commit(const Commit& commit, Time now);
  void write(Batch batch, Time now);

  /// These two take effect with the next commit.
  void setUplinks(std::vector<std::string> uplinks) { policy_.uplinks = std::move(uplinks); }
  void setLimits(const Limits& limits) { policy_.limits = limits; }

  /// For damage that another connection found. The next commit repairs it.
  void reportDamage(const std::string& cause);

  /// Ends the state of a full disk if there is room again.
  void lookForRoom();

  const Address& address() const { return address_; }
  const Limits& limits() const { return policy_.limits; }
  bool isOpen() const { return file_.has_value(); }
  bool isDiskFull() const { return disk_full_; }
  /// Changes when the file is opened or replaced. Other connections must then be opened anew.
  int openings() const { return openings_; }

  const OutboxState& outbox() const { return contents_.outbox; }
  Extent extent() const { return outbox().extent; }
  Sequence position(const std::string& uplink) const { return outbox().position(uplink); }

  /// Removing goes a step at a time, to keep commits short. True while an empty commit has work.
  bool hasChores() const;

  /// True when the journal since the last snapshot has outgrown it, when that snapshot holds up
  /// retention or the cap, or when it was lost.
  bool wantsSnapshot() const;

  Health health() const;

 private:
  StoreFile& open();
  void repair(const std::string& cause);
  void noteRepair(std::string report);
  void noteDiskFull();
  void commitOnFullDisk(const Commit& commit, Time now);
  void commitOnce(const Commit& commit, Time now);
  void count(const Tally& tally);
  void judgeFullness(const Tally& tally);

  Address address_;
  std::string agent_id_;
  Policy policy_;
  Counters& counters_;
  FolderLock lock_;
  Ballast ballast_;
  std::optional<StoreFile> file_;
  /// As of the last commit, also while the file is closed.
  Contents contents_;
  int openings_ = 0;
  /// Found, and not yet repaired.
  std::optional<std::string> damage_;
  /// Kept while it waits for room, as making one reads the whole file.
  std::optional<Repair> repair_;
  std::string last_repair_;
  bool disk_full_ = false;
  Health::State fullness_ = Health::State::kOk;
};

}  // namespace edge::store
