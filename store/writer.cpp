#include "store/writer.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <limits>
#include <utility>

#include "core/backoff.h"
#include "core/clock.h"
#include "core/log.h"
#include "store/requests.h"

namespace edge::store {
namespace {

/// Under load, Limits::commit_interval is at least this.
constexpr Duration kBusyCommitInterval = 20ms;
constexpr std::size_t kBusyCommitMessages = 100;
/// For journal and positions, which nothing waits for.
constexpr Duration kLazyCommitDelay = 1s;
/// Between looks for requests, and for room on a full disk.
constexpr Duration kLookInterval = 500ms;
constexpr Duration kShortestRetry = 50ms;
constexpr Duration kLongestRetry = 2s;
constexpr std::size_t kMostUncommittedRefusals = 10'000;

void merge(Progress later, Progress& earlier) {
  earlier.position = std::max(earlier.position, later.position);
  std::ranges::move(later.refusals, std::back_inserter(earlier.refusals));
}

/// Zero if the kernel does not count them.
std::int64_t bytesWrittenByThisThread() {
  std::ifstream counts("/proc/thread-self/io");
  std::string name;
  for (std::int64_t value = 0; counts >> name >> value;) {
    if (name == "write_bytes:") return value;
  }
  return 0;
}

}  // namespace

Writer::Writer(Store& store, Counters& counters)
    : store_(store),
      failures_(counters["store.commit_failures"]),
      dropped_(counters["store.dropped.unwritable"]),
      dropped_batches_(counters["store.dropped.batches"]),
      // The agent could not load its state, so what it journals does not follow on from the file's.
      broken_off_(!store.isOpen()) {
  if (!store.isOpen()) failure_ = store.health().reason;
  publish();
  thread_ = std::thread([this] { run(); });
}

Writer::~Writer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_.notify_one();
  thread_.join();
}

void Writer::submit(Batch batch) {
  if (batch.empty()) return;
  Lock lock(mutex_);
  attempted_.wait(lock, [&] { return queue_.hasRoomFor(batch) || failure_; });
  broken_off_ = !queue_.hasRoomFor(batch) || (broken_off_ && !batch.snapshot);
  if (broken_off_) {
    dropped_.add(batch.messages.size());
    dropped_batches_.add();
    // It is for messages that were taken.
    batch = {.correct = std::move(batch.correct)};
  }
  if (!batch.empty()) {
    queue_.push(std::move(batch));
    commitBy(queue_.isUrgent() ? Clock::time_point() : Clock::now() + kLazyCommitDelay);
  }
  updateWantsSnapshot();
}

bool Writer::flush() {
  Lock lock(mutex_);
  if (!queue_.isEmpty()) commitBy({});
  attempted_.wait(lock, [this] { return queue_.isEmpty() || failure_; });
  return queue_.isEmpty() && !broken_off_;
}

void Writer::setUplinks(std::vector<std::string> names) {
  const std::lock_guard lock(mutex_);
  changes_.uplinks = std::move(names);
  commitBy({});
}

void Writer::setLimits(const Limits& limits) {
  const std::lock_guard lock(mutex_);
  changes_.limits = limits;
  commitBy({});
}

Health Writer::health() const {
  const std::lock_guard lock(mutex_);
  return health_;
}

void Writer::reportDamage(std::string cause) {
  const std::lock_guard lock(mutex_);
  changes_.damage = std::move(cause);
  commitBy({});
}

void Writer::setListener(std::function<void()> listener) {
  const std::lock_guard lock(listener_mutex_);
  listener_ = std::move(listener);
}

Extent Writer::extent() const {
  const std::lock_guard lock(mutex_);
  return outbox_.extent;
}

Sequence Writer::position(const std::string& uplink) const {
  const std::lock_guard lock(mutex_);
  return outbox_.position(uplink);
}

std::vector<StoredMessage> Writer::read(const std::string& uplink, Sequence position,
                                        std::size_t bytes, Purpose purpose) {
  const std::lock_guard reading(reader_mutex_);
  Lock lock(mutex_);
  position = std::max(position, outbox_.position(uplink));
  const Sequence last = outbox_.extent.last;
  if (position >= last || openings_ == 0 || changes_.damage || correcting_) return {};
  if (std::exchange(reader_opening_, openings_) != openings_) reader_.reset();
  const int corrections = corrections_;
  lock.unlock();
  try {
    if (!reader_) reader_.emplace(store_.address());
    std::vector<StoredMessage> messages = reader_->after(uplink, position, bytes);
    // The reader can see a commit a moment before the writer knows that it succeeded.
    std::erase_if(messages, [last](const StoredMessage& found) { return found.sequence > last; });
    lock.lock();
    // A message must never be sent both as it was and as corrected.
    if (corrections != corrections_) return {};
    if (purpose == Purpose::kSend && !messages.empty())
      taken_ = std::max(taken_, messages.back().sequence);
    return messages;
  } catch (const Damage& damage) {
    reader_.reset();
    lock.lock();
    if (reader_opening_ != openings_) return {};
    changes_.damage = damage.what();
    commitBy({});
    return {};
  }
}

void Writer::record(const std::string& uplink, Progress progress) {
  const std::lock_guard lock(mutex_);
  uncommitted_refusals_ += progress.refusals.size();
  merge(std::move(progress), changes_.progress[uplink]);
  // Refusals do not wait, or a run of them would fill their queue and pause the uplink.
  commitBy(uncommitted_refusals_ > 0 ? Clock::time_point() : Clock::now() + kLazyCommitDelay);
}

bool Writer::takesRefusals() const {
  const std::lock_guard lock(mutex_);
  return uncommitted_refusals_ < kMostUncommittedRefusals;
}

void Writer::commitBy(Clock::time_point due) {
  if (due_ && *due_ <= due) return;
  due_ = due;
  work_.notify_one();
}

void Writer::run() {
  const Backoff fresh(kShortestRetry, kLongestRetry, 0);
  Backoff retry = fresh;
  Lock lock(mutex_);
  for (awaitWork(lock); !stopping_; awaitWork(lock)) {
    const bool busy = queue_.messages() >= kBusyCommitMessages;
    auto resume =
        Clock::now() + std::max(store_.limits().commit_interval, busy ? kBusyCommitInterval : 0us);
    if (commitPending(lock)) {
      retry = fresh;
    } else {
      resume = Clock::now() + retry.after({});
    }
    work_.wait_until(lock, resume, [this] { return stopping_; });
  }
  if (!due_ && queue_.isEmpty()) return;
  if (commitPending(lock) || queue_.messages() == 0) return;
  dropped_.add(queue_.messages());
  log::error("store: {} messages could not be written, and are lost", dropped_.total());
}

void Writer::awaitWork(Lock& lock) {
  while (!stopping_) {
    if (Clock::now() >= next_look_) lookAround(lock);
    if (stopping_ || failure_ || store_.hasChores() || (due_ && Clock::now() >= *due_)) return;
    work_.wait_until(lock, Clock::time_point(std::min(next_look_, due_.value_or(next_look_))));
  }
}

void Writer::lookAround(Lock& lock) {
  lock.unlock();
  store_.lookForRoom();
  std::vector<Request> requests = findRequests(store_.address().data_dir);
  const std::int64_t written_bytes = bytesWrittenByThisThread();
  lock.lock();
  written_bytes_ = written_bytes;
  changes_.requests = std::move(requests);
  if (!changes_.requests.empty()) commitBy({});
  next_look_ = Clock::now() + kLookInterval;
  publish();
}

bool Writer::commitPending(Lock& lock) {
  due_.reset();
  std::size_t most = queue_.waiting();
  std::size_t left = most;
  std::optional<std::string> failure;
  // On a full disk, progress goes in by itself if need be. That frees pages for some batches.
  for (bool again = true; again;) {
    most = std::min(most, left);
    auto failed = attempt(lock, most);
    if (!failed) left -= most;
    if (failed || left == 0) failure = failed;
    again = most > 0 && left > 0 && (!failed || store_.isDiskFull());
    if (failed) most /= 2;
  }
  if (failure) failures_.add();
  if (failure && !failure_) log::error("store: cannot write, and will keep trying: {}", *failure);
  if (!failure && failure_)
    log::info("store: writing again; {} messages dropped", dropped_.total());
  failure_ = std::move(failure);
  publish();
  attempted_.notify_all();
  return !failure_;
}

Commit Writer::prepare(std::size_t most_batches) {
  Changes changes = std::exchange(changes_, {});
  if (changes.uplinks) store_.setUplinks(std::move(*changes.uplinks));
  if (changes.limits) store_.setLimits(*changes.limits);
  if (changes.damage) {
    store_.reportDamage(*changes.damage);
    openings_ = 0;
  }
  Commit commit{queue_.take(most_batches), std::move(changes.progress), std::move(changes.requests),
                taken_};
  correcting_ =
      std::ranges::any_of(commit.batches, [](const Batch& batch) { return bool(batch.correct); });
  if (correcting_) ++corrections_;
  return commit;
}

std::optional<std::string> Writer::attempt(Lock& lock, std::size_t most_batches) {
  Commit commit = prepare(most_batches);
  const std::size_t refusals = uncommitted_refusals_;
  lock.unlock();
  std::optional<std::string> failure;
  try {
    store_.commit(commit, currentTime() + wallClockAhead());
    for (const Request& request : commit.requests) {
      std::error_code withdrawn;
      std::filesystem::remove(requestFile(store_.address().data_dir, request), withdrawn);
    }
    commit = {};
  } catch (const std::exception& error) {
    failure = error.what();
  }

  lock.lock();
  const bool held_up_reads = std::exchange(correcting_, false);
  if (failure) {
    putBack(std::move(commit));
  } else {
    queue_.settle();
    uncommitted_refusals_ -= refusals;
  }
  publish();
  if (failure && !held_up_reads) return failure;
  lock.unlock();
  {
    const std::lock_guard listening(listener_mutex_);
    if (listener_) listener_();
  }
  lock.lock();
  return failure;
}

void Writer::putBack(Commit failed) {
  queue_.putBack(std::move(failed.batches));
  for (auto& [uplink, progress] : changes_.progress) {
    merge(std::move(progress), failed.progress[uplink]);
  }
  changes_.progress = std::move(failed.progress);
  due_ = Clock::time_point();
}

void Writer::publish() {
  outbox_ = store_.outbox();
  const int opened = std::exchange(openings_, store_.isOpen() ? store_.openings() : 0);
  // A reader found the same damage while the commit was repairing it.
  if (openings_ != opened) changes_.damage.reset();
  store_wants_snapshot_ = store_.wantsSnapshot();
  health_ = store_.health();
  health_.written_bytes = written_bytes_;
  if (failure_ && store_.isDiskFull()) {
    health_.reason += "; nothing new can be stored";
  } else if (failure_) {
    health_.state = Health::State::kFailing;
    health_.reason = *failure_;
  }
  updateWantsSnapshot();
}

void Writer::updateWantsSnapshot() {
  wants_snapshot_ = !queue_.holdsSnapshot() &&
                    (broken_off_ ? queue_.isHalfEmpty() : store_wants_snapshot_ && !failure_);
}

}  // namespace edge::store
