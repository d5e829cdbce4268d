#include "edge-agent/tier/link.h"

#include <fmt/core.h>

#include <utility>

#include "core/clock.h"
#include "core/log.h"
#include "edge-agent/tier/protocol.h"
#include "readers/pause.h"

namespace edge::tier {
namespace {

constexpr std::size_t kMostWaitingPublications = 4096;
constexpr Duration kTimeToSubscribe = 30s;

}  // namespace

Link::Link(Options options)
    : options_(std::move(options)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Link::publish(net::MqttConnection::Publication publication) {
  const std::lock_guard lock(mutex_);
  if (!is_connected_ || waiting_.size() == kMostWaitingPublications) return;
  waiting_.push_back(std::move(publication));
  bell_.ring();
}

void Link::setConnected(bool connected) {
  const std::lock_guard lock(mutex_);
  is_connected_ = connected;
  waiting_.clear();
}

void Link::run(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { bell_.ring(); });
  Backoff backoff = readers::reconnectionBackoff();
  while (!stop.stop_requested()) {
    const Time began = currentTime();
    try {
      converse(stop);
    } catch (const std::exception& error) {
      if (std::exchange(last_failure_, error.what()) != error.what()) {
        log::warning("{}: {}: {}; will keep trying", options_.name, options_.broker.url(),
                     error.what());
      }
    }
    setConnected(false);
    options_.on_disconnected();
    readers::pause(backoff.after(currentTime() - began), stop);
  }
}

void Link::converse(const std::stop_token& stop) {
  net::MqttConnection connection(
      options_.broker,
      {.subscriptions = options_.subscriptions, .largest_payload = kLargestPayload},
      [this] { bell_.ring(); });
  const Time began = currentTime();
  unanswered_ = 0;
  for (bool is_up = false; !stop.stop_requested();) {
    const net::MqttConnection::News news = connection.poll();
    for (const auto& [filter, reason] : news.refused_subscriptions) {
      throw Error(fmt::format("the broker refused the topic {}: {}", quote(filter), reason));
    }
    if (news.ended) throw Error(*news.ended);
    if (news.subscribed && news.limits && !std::exchange(is_up, true)) {
      setConnected(true);
      log::info("{}: listening at {}", options_.name, options_.broker.url());
      options_.on_connected(news.limits->bytes);
    }
    if (!is_up && currentTime() - began > kTimeToSubscribe) throw Error("no answer");
    for (const auto& answer : news.answers) {
      --unanswered_;
      if (std::exchange(last_failure_, answer.reason) != answer.reason && !answer.reason.empty()) {
        log::warning("{}: the broker refused a message: {}", options_.name, answer.reason);
      }
    }
    for (const auto& received : news.received) options_.on_message(received);
    if (news.limits) sendWaiting(connection, news.limits->unanswered);
    bell_.waitUntil(transport::Bell::Clock::now() + kTimeToSubscribe);
  }
}

void Link::sendWaiting(net::MqttConnection& connection, std::size_t most) {
  const std::lock_guard lock(mutex_);
  auto next = waiting_.begin();
  for (; next != waiting_.end() && unanswered_ < most; ++next, ++unanswered_) {
    connection.publish(0, std::move(*next));
  }
  waiting_.erase(waiting_.begin(), next);
}

}  // namespace edge::tier
