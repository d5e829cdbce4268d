#include "store/writer.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/backoff.h"
#include "core/clock.h"
#include "core/log.h"

namespace edge::store {
namespace {

/// From the start of one commit to the start of the next. A commit costs as much as a hundred rows
/// and wears flash, so a little delay is traded for fewer of them, and more of it under load.
constexpr Duration kCommitSpacing = 10ms;
constexpr Duration kBusyCommitSpacing = 20ms;
constexpr std::size_t kBusyCommitMessages = 100;
/// Saving a position late costs only repeats after a crash.
constexpr Duration kProgressDelay = 1s;
constexpr Duration kShortestRetry = 50ms;
constexpr Duration kLongestRetry = 2s;
/// Over half a second of the highest rate that the agent is built for.
constexpr std::size_t kMostUncommittedBytes = std::size_t{8} << 20;
constexpr std::size_t kMostUncommittedRefusals = 10'000;

std::size_t totalFootprint(const std::vector<Message>& messages) {
  std::size_t bytes = 0;
  for (const Message& message : messages) bytes += footprint(message);
  return bytes;
}

template <typename T>
void moveToEnd(std::vector<T>& from, std::vector<T>& to) {
  std::ranges::move(from, std::back_inserter(to));
}

void merge(Progress later, Progress& earlier) {
  earlier.position = std::max(earlier.position, later.position);
  moveToEnd(later.refusals, earlier.refusals);
}

}  // namespace

Writer::Writer(Store& store, Counters& counters, std::function<void()> on_commit)
    : store_(store),
      failures_(counters["store.commit_failures"]),
      dropped_(counters["store.dropped.unwritable"]),
      on_commit_(std::move(on_commit)),
      extent_(store.extent()),
      thread_([this] { run(); }) {}

Writer::~Writer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_.notify_one();
  thread_.join();
}

void Writer::submit(std::vector<Message> messages) {
  if (messages.empty()) return;
  const std::size_t bytes = totalFootprint(messages);
  std::unique_lock lock(mutex_);
  attempted_.wait(lock, [this] { return uncommitted_bytes_ < kMostUncommittedBytes || failing_; });
  if (uncommitted_bytes_ >= kMostUncommittedBytes) {
    dropped_.add(messages.size());
    return;
  }
  const bool first = pending_.messages.empty();
  moveToEnd(messages, pending_.messages);
  uncommitted_bytes_ += bytes;
  lock.unlock();
  if (first) work_.notify_one();
}

void Writer::record(const std::string& uplink, Progress progress) {
  const std::lock_guard lock(mutex_);
  uncommitted_refusals_ += progress.refusals.size();
  merge(std::move(progress), pending_.progress[uplink]);
  // Refusals do not wait, or a run of them would fill their queue and pause the uplink.
  const auto due = Clock::now() + (uncommitted_refusals_ > 0 ? Duration{} : kProgressDelay);
  if (progress_due_ && *progress_due_ <= due) return;
  progress_due_ = due;
  if (pending_.messages.empty()) work_.notify_one();
}

void Writer::flush() {
  std::unique_lock lock(mutex_);
  attempted_.wait(lock, [this] { return uncommitted_bytes_ == 0 || failing_; });
}

Extent Writer::extent() const {
  const std::lock_guard lock(mutex_);
  return extent_;
}

bool Writer::takesRefusals() const {
  const std::lock_guard lock(mutex_);
  return uncommitted_refusals_ < kMostUncommittedRefusals;
}

void Writer::run() {
  const Backoff fresh(kShortestRetry, kLongestRetry, 0);
  Backoff retry = fresh;
  std::unique_lock lock(mutex_);
  for (awaitWork(lock); !stopping_; awaitWork(lock)) {
    const bool busy = pending_.messages.size() >= kBusyCommitMessages;
    auto resume = Clock::now() + (busy ? kBusyCommitSpacing : kCommitSpacing);
    if (commitPending(lock)) {
      retry = fresh;
    } else {
      resume = Clock::now() + retry.after({});
    }
    work_.wait_until(lock, resume, [this] { return stopping_; });
  }
  if (pending_.messages.empty() && pending_.progress.empty()) return;
  if (commitPending(lock) || pending_.messages.empty()) return;
  dropped_.add(pending_.messages.size());
  log::error("store: {} messages could not be written, and are lost", dropped_.total());
}

void Writer::awaitWork(std::unique_lock<std::mutex>& lock) {
  while (!stopping_ && !failing_ && pending_.messages.empty() && !store_.hasDeliveredMessages()) {
    if (!progress_due_) {
      work_.wait(lock);
    } else if (const auto due = *progress_due_; Clock::now() < due) {
      work_.wait_until(lock, due);
    } else {
      return;
    }
  }
}

bool Writer::commitPending(std::unique_lock<std::mutex>& lock) {
  Commit commit = std::exchange(pending_, {});
  progress_due_.reset();
  const std::size_t bytes = uncommitted_bytes_;
  const std::size_t refusals = uncommitted_refusals_;
  const bool was_failing = failing_;
  lock.unlock();

  bool failed = false;
  try {
    store_.commit(commit, currentTime() + wallClockAhead());
    commit = {};
    if (was_failing) log::info("store: writing again; {} messages dropped", dropped_.total());
  } catch (const std::exception& error) {
    failed = true;
    failures_.add();
    if (!was_failing) log::error("store: cannot write, and will keep trying: {}", error.what());
  }

  lock.lock();
  failing_ = failed;
  if (failed) {
    putBack(std::move(commit));
  } else {
    uncommitted_bytes_ -= bytes;
    uncommitted_refusals_ -= refusals;
    extent_ = store_.extent();
  }
  lock.unlock();
  attempted_.notify_all();
  if (!failed) on_commit_();
  lock.lock();
  return !failed;
}

void Writer::putBack(Commit failed) {
  moveToEnd(pending_.messages, failed.messages);
  for (auto& [uplink, progress] : pending_.progress) {
    merge(std::move(progress), failed.progress[uplink]);
  }
  pending_ = std::move(failed);
}

}  // namespace edge::store
