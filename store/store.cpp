#include "store/store.h"

#include <algorithm>
#include <bit>

#include "core/log.h"

namespace edge::store {
namespace {

/// Replaying this much journal at a start takes no time worth saving.
constexpr std::int64_t kJournalPerSnapshot = std::int64_t{1} << 20;
/// A snapshot that is wanted only to free room must free this much, and a quarter of its own size.
constexpr std::int64_t kLeastFreedBySnapshot = std::int64_t{32} << 10;

/// Shares of the cap. The gaps keep a store that hovers near one mark from filling the log.
constexpr std::int64_t kNearlyFullPercent = 75;
constexpr std::int64_t kRoomyAgainPercent = 65;
constexpr std::int64_t kFullPercent = 90;

/// Adds to a counter, and says whether to log: at the first, and each time the total has doubled.
bool addAndTell(Counter& counter, std::int64_t amount) {
  const std::uint64_t before = counter.total();
  counter.add(amount);
  return std::bit_width(counter.total()) > std::bit_width(before);
}

/// On the high side: the pages that the batches would take.
std::int64_t roomNeededBy(const Commit& commit) {
  std::size_t bytes = 0;
  for (const Batch& batch : commit.batches) {
    bytes += footprint(batch) + (batch.snapshot ? batch.snapshot->bytes.size() : 0);
  }
  return 2 * static_cast<std::int64_t>(bytes) + (std::int64_t{64} << 10);
}

/// History does not count, as it makes way by itself.
std::int64_t percentTaken(const Contents& contents, const Limits& limits) {
  return (contents.used_bytes - contents.journal.historyBytes()) * 100 / limits.max_bytes;
}

}  // namespace

Store::Store(const Options& options, Counters& counters)
    : address_(options.address),
      agent_id_(options.agent_id),
      policy_{options.limits, options.uplinks},
      counters_(counters),
      lock_(address_.data_dir),
      ballast_(address_, options.ballast_bytes) {
  if (auto report = Repair::finish(address_)) noteRepair(std::move(*report));
  // The ballast is made after the store, and so shows that a file with no tables once had some.
  if (!RawFile(address_.file(), address_.vfs).exists()) ballast_.release();
  // A process that was killed can leave a commit that is written but not synced. Nothing of it may
  // be sent while a power cut could still undo it.
  RawFile(address_.log(), address_.vfs).sync();
  damage_ = findHiddenDamage(address_, ballast_.exists());
  try {
    commit({}, {});
  } catch (const DiskFull& error) {
    log::error("store: cannot write, and will keep trying: {}", error.what());
  }
}

void Store::write(Batch batch, Time now) {
  Commit one;
  one.batches.push_back(std::move(batch));
  commit(one, now);
}

void Store::commit(const Commit& commit, Time now) {
  for (bool repaired = false;; repaired = true) {
    try {
      try {
        commitOnce(commit, now);
      } catch (const DiskFull&) {
        commitOnFullDisk(commit, now);
      }
      return;
    } catch (const Damage& damage) {
      reportDamage(damage.what());
      if (repaired) throw;
    }
  }
}

void Store::commitOnce(const Commit& commit, Time now) {
  StoreFile& file = open();
  const Tally tally = file.commit(commit, policy_, now);
  for (const auto& [uplink, position] : outbox().positions) {
    if (file.contents().outbox.positions.contains(uplink)) continue;
    log::info("store: uplink {} is no longer configured; it lacked {} messages", uplink,
              extent().last - position);
  }
  contents_ = file.contents();
  if (!commit.batches.empty() || !commit.progress.empty()) counters_["store.commits"].add();
  count(tally);
  judgeFullness(tally);
}

void Store::commitOnFullDisk(const Commit& commit, Time now) {
  noteDiskFull();
  // With enough free pages it is the log that lacks room, and giving up history would not help.
  const std::int64_t needed = roomNeededBy(commit);
  StoreFile& file = open();
  while (file.contents().free_bytes < needed && file.removeHistory(ballast_.bytes() / 8)) {
    contents_ = file.contents();
  }
  commitOnce(commit, now);
}

StoreFile& Store::open() {
  if (file_) return *file_;
  if (damage_) repair(*damage_);
  StoreFile& file = file_.emplace(address_, agent_id_);
  contents_ = file.contents();
  ++openings_;
  // After a repair, too: the new sequences do not tell which messages have been sent.
  policy_.run_start = extent().last;
  if (disk_full_ || !ballast_.take(0)) noteDiskFull();
  return file;
}

void Store::reportDamage(const std::string& cause) {
  if (file_) file_->abandon();
  file_.reset();
  if (!damage_) damage_ = cause;
}

void Store::repair(const std::string& cause) {
  if (!repair_) {
    repair_.emplace(address_, agent_id_, cause,
                    openings_ > 0 ? std::optional(contents_) : std::nullopt);
  }
  Repair::Outcome outcome = repair_->run();
  repair_.reset();
  damage_.reset();
  counters_["store.dropped.damaged"].add(outcome.missing_messages);
  noteRepair(std::move(outcome.report));
}

void Store::noteRepair(std::string report) {
  counters_["store.repairs"].add();
  log::error("store: {}", report);
  last_repair_ = std::move(report);
}

void Store::noteDiskFull() {
  if (!disk_full_) {
    counters_["store.disk_full"].add();
    log::error("store: the disk is full; history makes way, and messages are still delivered");
  }
  disk_full_ = true;
  ballast_.release();
  if (file_) file_->stopGrowing(ballast_.bytes() / 8, ballast_.bytes() / 2);
}

void Store::lookForRoom() {
  if (!disk_full_ || !file_ || !ballast_.take(ballast_.bytes() / 4)) return;
  file_->allowGrowth();
  disk_full_ = false;
  log::info("store: the disk has room again");
}

bool Store::hasChores() const {
  const JournalState& journal = contents_.journal;
  return outbox().delivered() > extent().removed ||
         (journal.historyBytes() > 0 &&
          (journal.isTooOld(policy_.limits) || journal.isTooLarge(policy_.limits)));
}

bool Store::wantsSnapshot() const {
  const JournalState& journal = contents_.journal;
  const Limits& limits = policy_.limits;
  // One that cannot be written would hold up the messages behind it.
  if (disk_full_ && journal.snapshot.size > ballast_.bytes() / 4) return false;
  const std::int64_t since = journal.bytesSinceSnapshot();
  if (journal.snapshot.isLost()) return true;
  if (since > std::max(kJournalPerSnapshot, journal.snapshot.size)) return true;
  if (journal.historyBytes() > 0) return false;
  if (journal.isTooOld(limits)) return true;
  const bool short_of_room =
      disk_full_ || journal.isTooLarge(limits) || percentTaken(contents_, limits) >= kFullPercent;
  return short_of_room && since >= std::max(kLeastFreedBySnapshot, journal.snapshot.size / 4);
}

Health Store::health() const {
  Health health{.state = disk_full_ ? Health::State::kFull : fullness_,
                .repair = last_repair_,
                .used_bytes = contents_.used_bytes,
                .max_bytes = policy_.limits.max_bytes,
                .journal = contents_.journal.span(),
                .set_aside = contents_.set_aside.count};
  if (disk_full_) {
    health.reason = damage_ ? "the store is damaged, and the disk has no room to repair it"
                            : "the disk is full";
  } else if (fullness_ == Health::State::kFull) {
    health.reason = "max_size is reached, and the oldest messages are dropped";
  } else if (fullness_ == Health::State::kNearlyFull) {
    health.reason = fmt::format("messages and state take {}% of max_size",
                                percentTaken(contents_, policy_.limits));
  }
  return health;
}

void Store::count(const Tally& tally) {
  counters_["store.messages"].add(tally.added);
  counters_["store.corrected"].add(tally.corrected);
  counters_["store.set_aside"].add(tally.set_aside);
  counters_["store.retried"].add(tally.retried);
  counters_["store.dropped.discarded"].add(tally.discarded);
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
}

void Store::judgeFullness(const Tally& tally) {
  using State = Health::State;
  const std::int64_t percent = percentTaken(contents_, policy_.limits);
  const State before = fullness_;
  if (tally.dropped_set_aside + tally.dropped_undelivered > 0 ||
      (before == State::kFull && percent >= kFullPercent)) {
    fullness_ = State::kFull;
  } else {
    const std::int64_t mark = before == State::kOk ? kNearlyFullPercent : kRoomyAgainPercent;
    fullness_ = percent >= mark ? State::kNearlyFull : State::kOk;
  }
  if (before == State::kOk && fullness_ == State::kNearlyFull) {
    log::warning("store: {}% full; at 100% the oldest messages are dropped", percent);
  }
}

}  // namespace edge::store
