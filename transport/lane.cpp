#include "transport/lane.h"

#include <algorithm>
#include <random>
#include <vector>

#include "core/backoff.h"

namespace edge::transport {
namespace {

constexpr Duration kShortestReconnect = 250ms;
constexpr Duration kLongestReconnect = 10s;

std::vector<Message::Type> typesCarriedBy(const Uplink& uplink) {
  std::vector types{Message::Type::kEpcis, Message::Type::kAlert, Message::Type::kStream,
                    Message::Type::kAck};
  std::erase_if(types, [&](Message::Type type) { return !uplink.carries(type); });
  return types;
}

}  // namespace

Lane::Lane(const Setting& table, const Uplink::Context& context)
    : table_(table),
      uplink_(makeUplink(table, context)),
      selection_(table, typesCarriedBy(*uplink_)) {}

UplinkState Lane::state() const {
  UplinkState state{table_["type"].text(), uplink_->destination()};
  if (!feed_) return state;
  state.connected = feed_->connected();
  state.backlog = feed_->backlog();
  state.delivered = feed_->counter("delivered").total();
  state.set_aside = feed_->counter("set_aside").total();
  state.last_error = feed_->lastError();
  return state;
}

void Lane::prepare() const {
  try {
    uplink_->prepare();
  } catch (const Error& error) {
    throw Error("uplink " + name() + ": " + error.what());
  }
}

void Lane::start(store::Writer& writer, store::Sequence position, Counters& counters,
                 std::string status) {
  Feed& feed = feed_.emplace(
      Feed::Parts{name(), uplink_->destination(), selection_, position, writer, counters});
  feed.setStatus(std::move(status));
  running_ = std::async(std::launch::async, [this, &feed] { run(feed); });
}

void Lane::ring() {
  if (feed_) feed_->bell().ring();
}

void Lane::setStatus(const std::string& status) {
  if (feed_) feed_->setStatus(status);
}

void Lane::run(Feed& feed) {
  Backoff backoff(kShortestReconnect, kLongestReconnect, std::random_device{}());
  for (;;) {
    try {
      return uplink_->attempt(feed);
    } catch (const std::exception& error) {
      if (feed.isTimeUp()) return;
      Duration pause = backoff.after(feed.connectedFor());
      if (const auto* busy = dynamic_cast<const Uplink::Busy*>(&error)) {
        pause = std::max(pause, busy->pause);
      }
      feed.noteFailure(error.what());
      feed.pauseUnlessStopping(pause);
      if (feed.stopBy()) return;
    }
  }
}

void Lane::stop(Bell::Clock::time_point deadline) {
  if (feed_) feed_->stop(deadline);
}

void Lane::join() {
  if (!feed_ || !running_.valid()) return;
  const auto deadline = feed_->stopBy().value_or(Bell::Clock::now());
  feed_->stop(deadline);
  running_.wait_until(deadline);
  feed_->interrupt();
  running_.wait();
  running_ = {};
}

}  // namespace edge::transport
