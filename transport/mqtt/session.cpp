#include "transport/mqtt/session.h"

#include <algorithm>
#include <utility>

#include "core/clock.h"
#include "core/error.h"
#include "core/log.h"

namespace edge::transport {
namespace {

using Verdict = net::MqttConnection::Answer::Verdict;

/// No message has sequence 0.
constexpr net::MqttConnection::Ticket kStatusTicket = 0;
/// Paho is no faster with more, and each is a possible repeat.
constexpr std::size_t kMostPublishesUnanswered = 100;
/// A broker that answers pings and nothing else would otherwise hold the outbox for ever.
constexpr Duration kAnswerTimeout = 60s;
constexpr Duration kGoodbyeTimeout = 1s;

}  // namespace

MqttSession::MqttSession(net::MqttConnection& connection, net::MqttConnection::Limits limits,
                         const Topics& topics, Feed& feed, Window& window,
                         const CommandSink& on_command)
    : connection_(connection),
      limits_{std::min(limits.unanswered, kMostPublishesUnanswered), limits.bytes},
      topics_(topics),
      feed_(feed),
      window_(window),
      on_command_(on_command),
      delivered_(feed.counter("delivered")),
      publishes_(feed.counter("publishes")) {
  window_.restart(limits.bytes - std::min(limits.bytes, topics.overhead()));
  feed_.rewind();
}

void MqttSession::run(net::MqttConnection::News news) {
  for (takeNews(std::move(news));; takeNews(connection_.poll())) {
    const auto stop_by = feed_.stopBy();
    if (stop_by && Bell::Clock::now() >= *stop_by) break;
    sendStatus("up");
    sendMessages();
    if (stop_by && feed_.backlog() == 0) break;
    wait(stop_by.value_or(Bell::Clock::now() + 1h));
  }
  sayGoodbye();
}

void MqttSession::takeNews(net::MqttConnection::News news) {
  takeCommands(news);
  for (const net::MqttConnection::Answer& answer : news.answers) {
    takeAnswer(answer);
    // Starting again after a pause is the one way to retry that keeps the order of the rest.
    if (answer.verdict == Verdict::kTryLater && answer.ticket != kStatusTicket) {
      news.ended = "the broker takes no messages for now: " + answer.reason;
    }
  }
  feed_.settle(window_.takeProgress());
  if (news.ended) throw Error(*news.ended);
  if (unanswered_ > 0 && Bell::Clock::now() >= answer_due_) {
    throw Error("the broker has acknowledged nothing for " + formatDuration(kAnswerTimeout));
  }
}

void MqttSession::takeCommands(net::MqttConnection::News& news) {
  for (const auto& [filter, reason] : news.refused_subscriptions) {
    feed_.counter("subscriptions_refused").add();
    log::warning("uplink {}: takes no tables, as the broker refused {}: {}", feed_.uplink(), filter,
                 reason);
  }
  if (news.subscribed && !std::exchange(subscribed_, true) && on_command_ &&
      news.refused_subscriptions.empty()) {
    log::info("uplink {}: takes tables on {}", feed_.uplink(), topics_.tables());
  }
  if (news.dropped > 0) feed_.counter("dropped.commands").add(news.dropped);
  for (net::MqttConnection::Received& received : news.received) {
    // A lasting session may hold the subscription of an earlier topic_prefix.
    const auto table = topics_.tableIn(received.topic);
    // An empty payload is how a retained message is deleted.
    if (!table || !on_command_ || (received.payload.empty() && !received.too_large)) continue;
    on_command_({*table, std::move(received.payload), received.too_large, received.retained});
  }
}

void MqttSession::takeAnswer(const net::MqttConnection::Answer& answer) {
  --unanswered_;
  answer_due_ = Bell::Clock::now() + kAnswerTimeout;
  if (answer.ticket == kStatusTicket) {
    status_unanswered_ = false;
    if (answer.verdict == Verdict::kAccepted) return;
    Counter& refused = feed_.counter("status_refused");
    refused.add();
    if (refused.total() == 1) {
      log::warning("the broker refused {}: {}", topics_.will().topic, answer.reason);
    }
  } else if (answer.verdict == Verdict::kAccepted) {
    delivered_.add(window_.accept(answer.ticket));
  } else if (answer.verdict == Verdict::kTooLarge) {
    window_.refuseAsTooLarge(answer.ticket, answer.reason);
  } else if (answer.verdict == Verdict::kRefused) {
    window_.refuse(answer.ticket, answer.reason);
  }
}

void MqttSession::sendStatus(std::string_view state) {
  if (status_unanswered_ || !hasRoom()) return;
  net::MqttConnection::Publication status = topics_.status(state, feed_.status());
  if (status.topic.size() + status.payload.size() > limits_.bytes) status = topics_.status(state);
  if (status.payload == status_sent_) return;
  status_sent_ = status.payload;
  status_unanswered_ = true;
  send(kStatusTicket, std::move(status));
}

void MqttSession::sendMessages() {
  while (hasRoom()) {
    if (const std::size_t room = window_.room(); room > 0) window_.add(feed_.read(room));
    std::optional<Parcel> parcel = window_.next(currentUtc());
    if (parcel) {
      const store::Sequence first = parcel->first;
      publishes_.add();
      send(first, topics_.of(std::move(*parcel)));
      continue;
    }
    // Messages too large to send are settled with no answer, so nothing would wake us for more.
    store::Progress progress = window_.takeProgress();
    if (progress.position != 0) feed_.bell().ring();
    feed_.settle(std::move(progress));
    return;
  }
}

void MqttSession::send(net::MqttConnection::Ticket ticket,
                       net::MqttConnection::Publication publication) {
  if (unanswered_++ == 0) answer_due_ = Bell::Clock::now() + kAnswerTimeout;
  connection_.publish(ticket, std::move(publication));
}

void MqttSession::wait(Bell::Clock::time_point deadline) {
  feed_.bell().waitUntil(unanswered_ > 0 ? std::min(deadline, answer_due_) : deadline);
}

void MqttSession::sayGoodbye() {
  const auto deadline = Bell::Clock::now() + kGoodbyeTimeout;
  // An earlier status may be unanswered, and then `down` goes out in a later round.
  for (sendStatus("down"); unanswered_ > 0; sendStatus("down")) {
    if (Bell::Clock::now() >= deadline) return;
    wait(deadline);
    takeNews(connection_.poll());
  }
  connection_.withdrawWill();
}

}  // namespace edge::transport
