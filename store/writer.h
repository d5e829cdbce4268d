#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "core/counters.h"
#include "store/batch_queue.h"
#include "store/commit.h"
#include "store/health.h"
#include "store/limits.h"
#include "store/outbox_reader.h"
#include "store/store.h"

namespace edge::store {

/// The thread that writes to a Store. What comes in during one commit shares the next, and a commit
/// that fails is tried again. With nothing to write it writes nothing. Any thread may call it.
class Writer {
 public:
  /// Takes over `store`, which must outlive this.
  Writer(Store& store, Counters& counters);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  /// Makes one last try at whatever is not committed.
  ~Writer();

  // For the agent.

  /// A batch with only journal may wait a second to share a commit. Blocks while the queue is full
  /// and the disk is merely slow. If it is full and commits are failing, there is no end to wait
  /// for: the batch is dropped and counted, as is every later one until one has a snapshot.
  void submit(Batch batch);

  /// Whether the next batch should have a snapshot: see Store::wantsSnapshot(). Also true when
  /// batches were dropped and there is room again. Takes no lock.
  bool wantsSnapshot() const { return wants_snapshot_; }

  /// Waits until all that was submitted is committed. False if a commit has failed instead.
  bool flush();

  /// A new uplink starts at the oldest message kept. One that is no longer named is forgotten.
  void setUplinks(std::vector<std::string> names);
  void setLimits(const Limits& limits);

  Health health() const;

  /// For Damage that a HistoryReader threw. The store is repaired.
  void reportDamage(std::string cause);

  // For uplinks.

  /// `listener` is called on the writer's thread after each commit. Once this returns, the one
  /// before it is not running and will not be called again.
  void setListener(std::function<void()> listener);

  Extent extent() const;
  /// As committed. It moves by itself past messages that are not there for this uplink.
  Sequence position(const std::string& uplink) const;

  /// A message that was only counted can still be corrected: see Batch::correct.
  enum class Purpose { kSend, kCount };

  /// The committed messages for `uplink` after `position`, about `bytes` of them. Sequences can
  /// have gaps. Gives none during a repair. Throws Error if the disk fails.
  std::vector<StoredMessage> read(const std::string& uplink, Sequence position, std::size_t bytes,
                                  Purpose purpose = Purpose::kSend);

  /// Saved with the next messages, or after a second without any.
  void record(const std::string& uplink, Progress progress);

  /// False while so many refusals await the disk that uplinks should add no more.
  bool takesRefusals() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  /// What awaits the writer's thread, beside batches.
  struct Changes {
    std::map<std::string, Progress> progress;
    std::optional<std::vector<std::string>> uplinks;
    std::optional<Limits> limits;
    std::optional<std::string> damage;
    std::vector<Request> requests;
  };

  void run();
  void awaitWork(Lock& lock);
  void lookAround(Lock& lock);
  void commitBy(Clock::time_point due);
  /// Commits what is pending, in parts if the disk takes no more. False if batches are left.
  bool commitPending(Lock& lock);
  /// One transaction, with the lock released meanwhile. Gives why it failed, if it did.
  std::optional<std::string> attempt(Lock& lock, std::size_t most_batches);
  Commit prepare(std::size_t most_batches);
  void putBack(Commit failed);
  /// Copies what other threads ask about from the store.
  void publish();
  void updateWantsSnapshot();

  Store& store_;
  Counter& failures_;
  Counter& dropped_;
  Counter& dropped_batches_;

  mutable std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable attempted_;
  BatchQueue queue_;
  Changes changes_;
  std::optional<Clock::time_point> due_;
  Clock::time_point next_look_;
  /// Includes the commit under way.
  std::size_t uncommitted_refusals_ = 0;
  /// Why batches cannot be committed.
  std::optional<std::string> failure_;
  /// The journal would have a hole if it went on without a snapshot.
  bool broken_off_ = false;
  bool stopping_ = false;
  /// The last message that read() has given out.
  Sequence taken_ = 0;
  bool correcting_ = false;
  int corrections_ = 0;

  OutboxState outbox_;
  Health health_;
  int openings_ = 0;
  bool store_wants_snapshot_ = false;
  std::int64_t written_bytes_ = 0;
  std::atomic<bool> wants_snapshot_ = false;

  /// Taken before `mutex_`.
  std::mutex reader_mutex_;
  std::optional<OutboxReader> reader_;
  int reader_opening_ = 0;

  std::mutex listener_mutex_;
  std::function<void()> listener_;

  std::thread thread_;
};

}  // namespace edge::store
