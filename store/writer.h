#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "core/counters.h"
#include "store/commit.h"
#include "store/store.h"

namespace edge::store {

/// The thread that writes to a Store. What comes in during one commit shares the next, and a commit
/// that fails is tried again. With nothing to write it does not wake. Any thread may call it.
class Writer {
 public:
  /// Takes over `store`, which must outlive this. Calls `on_commit` from its own thread.
  Writer(Store& store, Counters& counters, std::function<void()> on_commit);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  /// Makes one last try at whatever is not committed.
  ~Writer();

  /// Blocks while the queue is full and the disk is merely slow. If it is full and commits are
  /// failing, there is no end to wait for: `messages` are dropped and counted.
  void submit(std::vector<Message> messages);

  /// Saved with the next messages, or after a second without any.
  void record(const std::string& uplink, Progress progress);

  /// Waits until all that was submitted is committed, or a commit has failed.
  void flush();

  Extent extent() const;

  /// False while so many refusals await the disk that uplinks should add no more.
  bool takesRefusals() const;

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  void awaitWork(std::unique_lock<std::mutex>& lock);
  /// Commits all that is pending, with the lock released meanwhile. False if that failed.
  bool commitPending(std::unique_lock<std::mutex>& lock);
  void putBack(Commit failed);

  Store& store_;
  Counter& failures_;
  Counter& dropped_;
  std::function<void()> on_commit_;

  mutable std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable attempted_;
  Commit pending_;
  std::optional<Clock::time_point> progress_due_;
  /// These two include the commit under way.
  std::size_t uncommitted_bytes_ = 0;
  std::size_t uncommitted_refusals_ = 0;
  Extent extent_;
  bool failing_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace edge::store
