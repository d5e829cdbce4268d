#include "transport/capture/capture_uplink.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/clock.h"
#include "transport/capture/repository.h"

namespace edge::transport {
namespace capture {
namespace {

constexpr std::int64_t kUsualBatchEvents = 500;
constexpr std::size_t kLargestDocument = std::size_t{1} << 20;
constexpr Duration kFirstPollPause = 10ms;
constexpr Duration kLongestPollPause = 1s;
/// A server may need a moment before it knows of a job that it has just begun.
constexpr Duration kUnreadableJobPatience = 2s;

constexpr const char* kNoJob = "HTTP 202 names no capture job to ask about; see the key 'confirm'";

/// The time since `start`, which is now if it was not set.
Duration lasted(std::optional<Time>& start) {
  if (!start) start = currentTime();
  return currentTime() - *start;
}

Batcher::Limits batchLimits(const Setting& table) {
  const Setting events = table["max_events"];
  return {static_cast<std::size_t>(events ? events.integer(1, 10'000) : kUsualBatchEvents),
          kLargestDocument};
}

/// One document is under way at a time, which keeps the order. It outlasts a failed attempt: many
/// repositories would store it twice, so it is sent again only if it cannot be found there.
class CaptureUplink : public Uplink {
 public:
  explicit CaptureUplink(const Setting& table)
      : repository_(table),
        batcher_(batchLimits(table)),
        confirms_(!table["confirm"] || table["confirm"].boolean()),
        job_timeout_(table["job_timeout"] ? table["job_timeout"].duration(100ms, 24h) : 5min),
        give_up_after_(table["give_up_after"] ? table["give_up_after"].duration(100ms, 366 * 24h)
                                              : 1h) {}

  std::string destination() const override { return repository_.url(); }
  bool carries(Message::Type type) const override { return type == Message::Type::kEpcis; }
  void prepare() const override { repository_.checkCredentials(); }

  void attempt(Feed& feed) override {
    if (!std::exchange(begun_, true)) may_repeat_ = confirms_ && feed.backlog() > 0;
    // Any other kind of failure in between starts the count again.
    if (!std::exchange(crashed_, false)) crashing_since_.reset();
    const Response discovery = discover(feed);
    refill(feed);
    // With events to send, what becomes of them tells more.
    if (batcher_.empty()) reportDiscovery(discovery, feed);
    for (; !feed.isTimeUp(); refill(feed)) {
      if (!batcher_.empty()) {
        deliverOne(feed);
      } else if (!feed.awaitMessages()) {
        return;
      }
    }
  }

 private:
  /// A document that the server may have.
  struct Sent {
    Batch batch;
    Time time;
    std::optional<net::HttpUrl> job;
    /// The server said 202, and named no job.
    bool untraceable = false;
    /// What the server's response said of its limits.
    Announced limits;
  };

  /// Many servers and gateways do not answer OPTIONS, so only a plea to wait is a failure.
  Response discover(Feed& feed) {
    Response response = repository_.discover(feed.interruption());
    const Duration pause = askedPause(response, currentUtc());
    if (pause > Duration{}) throw Busy(describe(response), pause);
    known_ = isFromRepository(response);
    batcher_.announce(announcedLimits(response));
    return response;
  }

  static void reportDiscovery(const Response& response, Feed& feed) {
    if (response.status / 100 == 2 || response.status == 405 || response.status == 501) {
      feed.noteConnected();
    } else {
      feed.noteFailure("OPTIONS gave " + describe(response));
    }
  }

  void refill(Feed& feed) {
    if (const std::size_t room = batcher_.room(); room > 0) batcher_.add(feed.read(room));
  }

  void deliverOne(Feed& feed) {
    if (sent_ && !sent_->job && !isFound(feed)) {
      if (sent_->untraceable && currentTime() - sent_->time < job_timeout_) throw Error(kNoJob);
      sent_.reset();
    }
    if (!sent_ && may_repeat_ && skipIfStored(feed)) return;
    Answer answer;
    if (!sent_) answer = post(feed);
    if (sent_.value().job) answer = awaitJob(feed);
    if (answer.verdict != Answer::Verdict::kPending) settle(answer, feed);
  }

  /// A capture stores all of a document or none, so its last event speaks for the rest.
  bool isFound(Feed& feed) { return isFound(sent_.value().batch.last, feed); }

  /// False also if the server does not let us ask, or has been unable to tell for long.
  bool isFound(const EventMark& event, Feed& feed) {
    const Response response = repository_.lookUp(event.id, feed.interruption());
    if (!tellsOfOutage(response)) {
      unanswered_since_.reset();
    } else if (lasted(unanswered_since_) < job_timeout_) {
      throw Busy(describe(response), askedPause(response, currentUtc()));
    }
    return holdsEvent(response, event);
  }

  /// One by one, since an event between two stored ones may have been refused.
  bool skipIfStored(Feed& feed) {
    const Batch oldest = batcher_.oldest(currentUtc());
    if (!isFound(oldest.last, feed)) return false;
    feed.noteConnected();
    feed.counter("already_stored").add();
    accept(oldest, feed);
    return true;
  }

  /// Some servers fail in the same way for an event that they cannot parse as for a lost database.
  /// True once a lone event has made one fail for long, while it can still answer a query.
  bool isHopeless(Feed& feed) {
    const Batch& batch = sent_.value().batch;
    batcher_.narrow(batch);
    crashed_ = known_ && batch.events == 1;
    if (!crashed_ || lasted(crashing_since_) < give_up_after_) return false;
    const Response query = repository_.lookUp(batch.last.id, feed.interruption());
    crashed_ = query.status != 500 && !tellsOfOutage(query);
    return crashed_;
  }

  Answer givenUp(const Answer& failure) const {
    return {Answer::Verdict::kRefused,
            fmt::format("given up after {}: {}", formatDuration(give_up_after_), failure.reason)};
  }

  Answer post(Feed& feed) {
    Sent& sent = sent_.emplace(Sent{batcher_.next(currentUtc()), currentTime()});
    if (batcher_.exceedsAnnounced(sent.batch)) {
      return {Answer::Verdict::kTooLarge,
              fmt::format("too large: {} bytes are more than the repository takes",
                          sent.batch.document.size())};
    }
    feed.counter("documents").add();
    const Response response = repository_.post(sent.batch, feed.interruption());
    known_ = known_ || isFromRepository(response);
    sent.limits = announcedLimits(response);
    Answer answer = answerToPost(response, known_);
    if (answer.verdict == Answer::Verdict::kTryLater) {
      if (response.status == 500 && isHopeless(feed)) return givenUp(answer);
      // After a server's own error the document may be stored all the same.
      if (response.status < 500) sent_.reset();
      throw Busy(answer.reason, askedPause(response, currentUtc()));
    }
    if (answer.verdict != Answer::Verdict::kPending) return answer;
    if (!confirms_) return {};
    sent.job = repository_.jobOf(response);
    if (sent.job) return answer;
    sent.untraceable = true;
    throw Error(kNoJob);
  }

  /// Still pending only when the agent stops.
  Answer awaitJob(Feed& feed) {
    Sent& sent = sent_.value();
    for (Duration pause = kFirstPollPause; !feed.isTimeUp();
         pause = std::min(2 * pause, kLongestPollPause)) {
      const Response response = repository_.get(sent.job.value(), feed.interruption());
      Answer answer = answerToPoll(response);
      if (answer.verdict != Answer::Verdict::kPending) return answer;

      const Duration waited = currentTime() - sent.time;
      const Duration asked = askedPause(response, currentUtc());
      const bool unreadable = !answer.reason.empty();
      const bool forgotten = response.status == 404 || response.status == 410;
      const bool overdue = waited >= job_timeout_;
      if (overdue || (unreadable && (!forgotten || waited >= kUnreadableJobPatience))) {
        if (asked == Duration{} && isFound(feed)) return {};
        if (overdue || forgotten) sent.job.reset();
        throw Busy(unreadable ? answer.reason
                              : "the capture job has not ended in " + formatDuration(job_timeout_),
                   asked);
      }
      feed.pause(std::max(pause, asked));
    }
    return {Answer::Verdict::kPending};
  }

  void settle(Answer answer, Feed& feed) {
    using Verdict = Answer::Verdict;
    if (answer.verdict == Verdict::kTryLater && isHopeless(feed)) answer = givenUp(answer);
    // The id of a retraction is always known, so a conflict does not show that it is stored.
    if (answer.verdict == Verdict::kAlreadyStored && sent_.value().batch.last.retracts) {
      answer.verdict = Verdict::kRefused;
    }
    const bool alone = sent_.value().batch.events == 1;
    // Not every server tells a repeat from a fault.
    const bool repeat = alone && (answer.verdict == Verdict::kAlreadyStored ||
                                  (answer.verdict == Verdict::kRefused && isFound(feed)));
    const Sent sent = std::exchange(sent_, std::nullopt).value();
    if (answer.verdict == Verdict::kTryLater) throw Error(answer.reason);
    feed.noteConnected();
    crashing_since_.reset();
    if (answer.verdict == Verdict::kStored || repeat) {
      may_repeat_ = may_repeat_ && repeat;
      if (repeat) feed.counter("already_stored").add();
      accept(sent.batch, feed);
    } else if (answer.verdict == Verdict::kTooLarge) {
      feed.settle(batcher_.refuseAsTooLarge(sent.batch, answer.reason, sent.limits));
    } else {
      feed.settle(batcher_.refuse(sent.batch, answer.reason));
    }
  }

  void accept(const Batch& batch, Feed& feed) {
    known_ = true;
    feed.counter("delivered").add(batch.events);
    feed.settle(batcher_.accept(batch));
  }

  Repository repository_;
  Batcher batcher_;
  bool confirms_;
  Duration job_timeout_;
  Duration give_up_after_;
  bool begun_ = false;
  /// An earlier run may have delivered the oldest events without living to record it.
  bool may_repeat_ = false;
  /// The last attempt ended with the server failing on a lone event.
  bool crashed_ = false;
  std::optional<Time> crashing_since_;
  /// Of look-ups.
  std::optional<Time> unanswered_since_;
  /// The server has shown in this attempt that it is a repository.
  bool known_ = false;
  std::optional<Sent> sent_;
};

}  // namespace
}  // namespace capture

std::unique_ptr<Uplink> makeCaptureUplink(const Setting& table,
                                          const Uplink::Context& /*context*/) {
  table.allowOnly({"max_events", "confirm", "job_timeout", "give_up_after"},
                  {Uplink::kCommonKeys, capture::Repository::kKeys, net::TlsSettings::kClientKeys});
  return std::make_unique<capture::CaptureUplink>(table);
}

}  // namespace edge::transport
