#include "transport/feed.h"

#include <algorithm>
#include <bit>

#include "core/log.h"

namespace edge::transport {

void Bell::ring() {
  {
    const std::lock_guard lock(mutex_);
    rung_ = true;
  }
  changed_.notify_one();
}

void Bell::waitUntil(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline, [this] { return rung_; });
  rung_ = false;
}

Feed::Feed(const Parts& parts)
    : uplink_(parts.uplink),
      writer_(parts.writer),
      bell_(parts.bell),
      reader_(parts.data_dir),
      set_aside_(parts.counters["uplink." + parts.uplink + ".set_aside"]),
      read_up_to_(parts.position),
      position_(parts.position) {}

std::vector<store::StoredMessage> Feed::read(std::size_t bytes) {
  if (read_up_to_ >= writer_.extent().last || !writer_.takesRefusals()) return {};
  std::vector<store::StoredMessage> messages = reader_.after(read_up_to_, bytes);
  if (!messages.empty()) read_up_to_ = messages.back().sequence;
  return messages;
}

void Feed::settle(store::Progress progress) {
  if (progress.position <= position_) return;
  for (const store::Refusal& refusal : progress.refusals) {
    set_aside_.add();
    // One wrong access rule can refuse every message, so the log hears of fewer and fewer.
    if (std::has_single_bit(set_aside_.total())) {
      log::warning("uplink {}: message {} is set aside ({} so far): {}", uplink_, refusal.sequence,
                   set_aside_.total(), refusal.reason);
    }
  }
  position_ = progress.position;
  writer_.record(uplink_, std::move(progress));
}

std::uint64_t Feed::backlog() const {
  const store::Extent extent = writer_.extent();
  // The reader can see a commit a moment before the writer tells of it.
  return extent.last - std::clamp(position_.load(), extent.removed, extent.last);
}

std::string Feed::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Feed::setStatus(std::string status) {
  {
    const std::lock_guard lock(mutex_);
    status_ = std::move(status);
  }
  bell_.ring();
}

std::optional<Bell::Clock::time_point> Feed::stopBy() const {
  const std::lock_guard lock(mutex_);
  return stop_by_;
}

void Feed::stop(Bell::Clock::time_point deadline) {
  {
    const std::lock_guard lock(mutex_);
    stop_by_ = deadline;
  }
  bell_.ring();
}

}  // namespace edge::transport
