#include "cleaning/silence_timers.h"

namespace edge::cleaning {
namespace {

/// Short enough that the rows of a million tags' share of one bucket fit in the cache.
using BucketSpan = std::chrono::duration<std::int64_t, std::ratio<1, 50>>;

}  // namespace

SilenceTimers::SilenceTimers(const Listening& listening, std::size_t reader_count, Owner& owner)
    : listening_(listening), owner_(owner), waiting_(reader_count) {}

void SilenceTimers::set(const Timer& timer) {
  const Time bucket = std::chrono::floor<BucketSpan>(timer.due);
  if (bucket <= now_) {
    soon_.push(timer);
    next_ = std::min(next_, std::max(timer.due, now_));
  } else {
    buckets_[bucket].push_back(timer);
    next_ = std::min(next_, bucket);
  }
}

void SilenceTimers::fireUpTo(Time time) {
  while (next_ <= time && next_ != kNever) {
    now_ = std::max(now_, next_);
    if (!buckets_.empty() && buckets_.begin()->first <= now_) {
      openBucket();
    } else {
      const Timer timer = soon_.top();
      soon_.pop();
      const auto reader =
          timer.waits_for_readers ? listening_.readerBehind(timer.place, timer.due) : std::nullopt;
      if (reader) {
        waiting_[indexOf(*reader)].push(timer);
      } else {
        owner_.onTimer(timer);
      }
    }
    findNext();
  }
}

void SilenceTimers::openBucket() {
  for (const Timer& timer : buckets_.begin()->second) {
    owner_.prefetch(timer);
    soon_.push(timer);
  }
  buckets_.erase(buckets_.begin());
}

void SilenceTimers::release(ReaderId reader) {
  Heap& waiting = waiting_[indexOf(reader)];
  const Time progress = listening_.progressOf(reader);
  if (waiting.top().due > progress) return;
  for (; !waiting.empty() && waiting.top().due <= progress; waiting.pop()) set(waiting.top());
  fireUpTo(now_);
}

void SilenceTimers::onProgressOfAll() {
  for (std::size_t index = 0; index < waiting_.size(); ++index) {
    onProgress(static_cast<ReaderId>(index));
  }
}

void SilenceTimers::findNext() {
  next_ = soon_.empty() ? kNever : std::max(soon_.top().due, now_);
  if (!buckets_.empty()) next_ = std::min(next_, buckets_.begin()->first);
}

}  // namespace edge::cleaning
