#include "transport/feed.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/log.h"

namespace edge::transport {
namespace {

constexpr std::size_t kCountedAtOnce = std::size_t{256} << 10;

}  // namespace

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
      destination_(parts.destination),
      selection_(parts.selection),
      writer_(parts.writer),
      counters_(parts.counters),
      set_aside_(counter("set_aside")),
      read_up_to_(parts.position),
      handed_out_(parts.position),
      position_(parts.position) {}

std::vector<store::StoredMessage> Feed::read(std::size_t bytes) {
  std::vector<store::StoredMessage> messages;
  if (writer_.takesRefusals()) messages = writer_.read(uplink_, read_up_to_, bytes);
  found_nothing_ = messages.empty();
  count(messages);
  if (!messages.empty()) read_up_to_ = messages.back().sequence;
  const auto others = std::erase_if(
      messages, [this](const auto& stored) { return !selection_.takes(stored.message); });
  if (!messages.empty()) {
    handed_out_ = messages.back().sequence;
  } else if (others > 0) {
    settle({position_});
    bell_.ring();
  }
  return messages;
}

void Feed::count(const std::vector<store::StoredMessage>& messages) {
  if (selection_.takesEverything()) return;
  const std::lock_guard lock(mutex_);
  for (const auto& stored : messages)
    backlog_.see(stored.sequence, selection_.takes(stored.message));
}

bool Feed::hasUnread() const { return !found_nothing_ && read_up_to_ < writer_.extent().last; }

void Feed::settle(store::Progress progress) {
  // What was read after its last own message belongs to other uplinks.
  if (progress.position >= handed_out_)
    progress.position = std::max(progress.position, read_up_to_);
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
  std::unique_lock lock(mutex_);
  backlog_.advanceTo(progress.position);
  lock.unlock();
  writer_.record(uplink_, std::move(progress));
}

bool Feed::awaitMessages(Bell::Clock::time_point deadline) {
  if (hasUnread()) return true;
  // Once more, for a last commit between read() and the request to stop.
  if (stopBy()) return !std::exchange(saw_stop_, true);
  bell_.waitUntil(deadline);
  return true;
}

void Feed::pause(Duration length) {
  const auto end = Bell::Clock::now() + length;
  while (Bell::Clock::now() < end && !isTimeUp()) rest(std::min(end, stopBy().value_or(end)));
}

void Feed::pauseUnlessStopping(Duration length) {
  const auto end = Bell::Clock::now() + length;
  while (Bell::Clock::now() < end && !stopBy()) rest(end);
}

void Feed::rest(Bell::Clock::time_point deadline) {
  if (!connected_ && !selection_.takesEverything()) {
    std::unique_lock lock(mutex_);
    backlog_.advanceTo(position_);
    const store::Sequence seen = backlog_.seenUpTo();
    lock.unlock();
    try {
      const auto messages =
          writer_.read(uplink_, seen, kCountedAtOnce, store::Writer::Purpose::kCount);
      count(messages);
      if (!messages.empty()) return;
    } catch (const Error& error) {
      log::debug("uplink {}: cannot count its backlog: {}", uplink_, error.what());
    }
  }
  bell_.waitUntil(deadline);
}

void Feed::noteConnected() {
  if (connected_) return;
  connected_at_ = Bell::Clock::now();
  connected_ = true;
  counter("connections").add();
  log::info("uplink {}: connected to {}", uplink_, destination_);
}

void Feed::noteFailure(const std::string& why) {
  std::unique_lock lock(mutex_);
  // An outage fails in the same way at every attempt, and is told once.
  const bool repeated = std::exchange(last_error_, why) == why;
  lock.unlock();
  const bool was_connected = connected_.exchange(false);
  counter(was_connected ? "disconnections" : "connect_failures").add();
  if (was_connected || !repeated) {
    log::warning("uplink {}: {}: {}; will keep trying", uplink_, destination_, why);
  }
}

Duration Feed::connectedFor() const {
  if (!connected_) return {};
  return std::chrono::duration_cast<Duration>(Bell::Clock::now() - connected_at_);
}

Counter& Feed::counter(std::string_view what) const {
  return counters_[fmt::format("uplink.{}.{}", uplink_, what)];
}

std::string Feed::lastError() const {
  const std::lock_guard lock(mutex_);
  return last_error_;
}

std::uint64_t Feed::backlog() const {
  const store::Extent extent = writer_.extent();
  const store::Sequence recorded = writer_.position(uplink_);
  const std::lock_guard lock(mutex_);
  backlog_.advanceTo(std::max({position_.load(), recorded, extent.removed}));
  return backlog_.count(extent.last);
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

bool Feed::isTimeUp() const {
  const auto deadline = stopBy();
  return deadline && Bell::Clock::now() >= *deadline;
}

void Feed::stop(Bell::Clock::time_point deadline) {
  {
    const std::lock_guard lock(mutex_);
    stop_by_ = deadline;
  }
  bell_.ring();
}

}  // namespace edge::transport
