#include "store/store_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "store/format.h"
#include "store/tables.h"

namespace edge::store {
namespace {

/// These take a few milliseconds, so that removing a backlog does not hold up new messages.
constexpr Sequence kMostRemovedAtOnce = 5000;
constexpr std::int64_t kMostTrimmedAtOnce = std::int64_t{2} << 20;
/// The log is folded into the file at this size, and cut back to twice that after a large commit.
constexpr std::int64_t kLogBytes = std::int64_t{4} << 20;
constexpr std::size_t kRequestStepBytes = std::size_t{256} << 10;

}  // namespace

std::int64_t capInForce(const Contents& contents, const Limits& limits) {
  return std::max(limits.max_bytes, contents.journal.stateBytes() + limits.max_bytes / 4);
}

StoreFile::StoreFile(const Address& address, std::string_view agent_id)
    : database_(openForWriting(address.file(), address.vfs, agent_id)),
      page_bytes_(database_.integer("PRAGMA page_size")),
      contents_{OutboxState::load(database_), SetAsideState::load(database_),
                JournalState::load(database_)},
      outbox_(database_, contents_.outbox),
      set_aside_(database_, contents_.set_aside),
      journal_(database_, contents_.journal) {
  verifyState(database_);
  measure();
  allowGrowth();
  database_.checkpointOnClose(true);
}

template <typename Change>
void StoreFile::transact(const Change& change) {
  const Contents before = contents_;
  try {
    Transaction transaction(database_);
    change();
    outbox_.save(before.outbox);
    measure();
    transaction.commit();
  } catch (...) {
    contents_ = before;
    throw;
  }
}

Tally StoreFile::commit(const Commit& commit, const Policy& policy, Time now) {
  std::int64_t messages = 0;
  std::int64_t journal_bytes = 0;
  for (const Batch& batch : commit.batches) {
    messages += std::ssize(batch.messages);
    journal_bytes += batch.journal ? std::ssize(batch.journal->bytes) : 0;
  }
  Tally tally;
  transact([&] {
    if (policy.uplinks) outbox_.setUplinks(*policy.uplinks);
    for (const auto& [uplink, progress] : commit.progress) {
      recordProgress(uplink, progress, now, tally);
    }
    // Removing comes first, so that the new rows reuse the pages. It keeps up with any commit.
    const OutboxState& outbox = contents_.outbox;
    outbox_.removeUpTo(
        std::min(outbox.delivered(), outbox.extent.removed + kMostRemovedAtOnce + messages));
    for (const Request& request : commit.requests) carryOut(request, now, tally);
    addMessages(commit, policy, now, tally);
    journal_.add(commit.batches, policy.limits);
    journal_.trim(policy.limits, kMostTrimmedAtOnce + journal_bytes);
    enforceCap(policy.limits, tally);
    outbox_.skipGaps();
  });
  return tally;
}

void StoreFile::recordProgress(const std::string& uplink, const Progress& progress, Time now,
                               Tally& tally) {
  for (const Refusal& refusal : progress.refusals) {
    // The size cap may have taken it while it was on its way.
    if (const auto message = outbox_.find(refusal.sequence)) {
      set_aside_.addRefused(*message, uplink, refusal, now);
      ++tally.set_aside;
    }
  }
  outbox_.advance(uplink, progress.position);
}

void StoreFile::carryOut(const Request& request, Time now, Tally& tally) {
  if (request.action == Request::Action::kVerify) {
    verifyAllRows(database_);
    return;
  }
  if (request.action == Request::Action::kDiscardUndelivered) {
    tally.discarded += outbox_.discard(request.selection);
    return;
  }
  for (Selection rest = request.selection;;) {
    const auto found = selectSetAside(database_, rest, kRequestStepBytes);
    if (found.empty()) return;
    for (const SetAsideMessage& aside : found) {
      if (request.action == Request::Action::kDiscard) {
        set_aside_.remove(aside.id);
        ++tally.discarded;
      } else if (contents_.outbox.positions.contains(aside.uplink)) {
        set_aside_.remove(aside.id);
        outbox_.add(aside.message, now, aside.uplink);
        ++tally.retried;
      }
    }
    rest.first_id = found.back().id + 1;
  }
}

void StoreFile::addMessages(const Commit& commit, const Policy& policy, Time now, Tally& tally) {
  for (const Batch& batch : commit.batches) {
    for (const Message& message : batch.messages) {
      if (message.fault.empty() && isPublishableName(message.name)) {
        outbox_.add(message, now);
        ++tally.added;
        continue;
      }
      // A broker hangs up on a wildcard in a topic, and would do so at every retry.
      const std::string bad_name = "the name " + quote(message.name) + " cannot be part of a topic";
      set_aside_.addFaulty(message, message.fault.empty() ? bad_name : message.fault, now);
      ++tally.set_aside;
    }
    if (!batch.correct) continue;
    Sequence sent = std::max(policy.run_start, commit.taken);
    for (const auto& [uplink, position] : contents_.outbox.positions)
      sent = std::max(sent, position);
    tally.corrected += outbox_.correct(sent, batch.correct);
  }
}

void StoreFile::enforceCap(const Limits& limits, Tally& tally) {
  const OutboxState& outbox = contents_.outbox;
  while (measure() > limits.max_bytes) {
    if (outbox_.removeUpTo(outbox.delivered()) > 0) continue;
    if (journal_.removeHistory(contents_.used_bytes - limits.max_bytes)) continue;
    const std::int64_t excess = contents_.used_bytes - capInForce(contents_, limits);
    if (excess <= 0) return;
    if (const std::int64_t count = set_aside_.removeOldest(excess); count > 0) {
      tally.dropped_set_aside += count;
      continue;
    }
    const std::int64_t count = outbox_.removeUpTo(outbox_.oldestHolding(excess));
    if (count == 0) return;
    tally.dropped_undelivered += count;
  }
}

bool StoreFile::removeHistory(std::int64_t bytes) {
  bool removed = false;
  transact([&] { removed = journal_.removeHistory(bytes); });
  return removed;
}

void StoreFile::stopGrowing(std::int64_t least_bytes, std::int64_t log_bytes) {
  // SQLite raises max_page_count to the present size.
  database_.execute(fmt::format(
      "PRAGMA max_page_count = {}; PRAGMA wal_autocheckpoint = 1; PRAGMA journal_size_limit = -1",
      std::max<std::int64_t>(least_bytes / page_bytes_, 1)));
  try {
    database_.execute("PRAGMA wal_checkpoint(PASSIVE)");
  } catch (const DiskFull&) {  // NOLINT(bugprone-empty-catch): each commit tries it again.
  }
  // Before another program takes the room.
  database_.reserveLog(log_bytes);
}

void StoreFile::allowGrowth() {
  database_.execute(
      fmt::format("PRAGMA max_page_count = 1073741823; PRAGMA wal_autocheckpoint = {};"
                  "PRAGMA journal_size_limit = {}",
                  kLogBytes / page_bytes_, 2 * kLogBytes));
}

std::int64_t StoreFile::measure() {
  contents_.free_bytes = page_bytes_ * database_.integer("PRAGMA freelist_count");
  contents_.used_bytes =
      page_bytes_ * database_.integer("PRAGMA page_count") - contents_.free_bytes;
  return contents_.used_bytes;
}

}  // namespace edge::store
