#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/counters.h"
#include "store/commit.h"
#include "store/writer.h"
#include "transport/backlog.h"
#include "transport/selection.h"

namespace edge::transport {

/// Lets one thread sleep until another has something for it. A ring is never missed.
class Bell {
 public:
  using Clock = std::chrono::steady_clock;

  void ring();
  void waitUntil(Clock::time_point deadline);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool rung_ = false;
};

/// All that one uplink sees of the agent: its own messages in the outbox, the status, and the
/// request to stop. Its bell rings when any of them changes.
class Feed {
 public:
  struct Parts {
    std::string uplink;
    std::string destination;
    const Selection& selection;
    store::Sequence position = 0;
    store::Writer& writer;
    Counters& counters;
  };

  explicit Feed(const Parts& parts);

  // For the uplink's thread.

  /// Its own among the next `bytes` or so of committed messages. Others are settled in passing.
  /// Throws Error if the disk fails.
  std::vector<store::StoredMessage> read(std::size_t bytes);
  /// False also while the store has nothing to give, as after damage.
  bool hasUnread() const;
  /// Makes read() start again from the first message that is not settled.
  void rewind() { read_up_to_ = handed_out_ = position_; }
  void settle(store::Progress progress);

  /// After read(), returns when there may be more, or at `deadline`. False instead once the agent
  /// is stopping and all has been read.
  bool awaitMessages(Bell::Clock::time_point deadline = Bell::Clock::now() + 1h);
  /// Ends early when isTimeUp().
  void pause(Duration length);
  /// Ends as soon as there is a stopBy().
  void pauseUnlessStopping(Duration length);

  /// Both log and count only what is news.
  void noteConnected();
  void noteFailure(const std::string& why);
  /// How long the connection has held; zero without one.
  Duration connectedFor() const;

  /// One JSON object.
  std::string status() const;
  /// Once set, the uplink delivers what it can until then, and returns.
  std::optional<Bell::Clock::time_point> stopBy() const;
  bool isTimeUp() const;
  /// For calls that block. It is requested when the time is up.
  std::stop_token interruption() const { return interruption_.get_token(); }

  // For any thread.

  const std::string& uplink() const { return uplink_; }
  /// `uplink.<name>.<what>`.
  Counter& counter(std::string_view what) const;
  Bell& bell() { return bell_; }
  bool connected() const { return connected_; }
  /// It stays after the uplink has recovered.
  std::string lastError() const;
  store::Sequence position() const { return position_; }
  std::uint64_t backlog() const;
  void setStatus(std::string status);
  void stop(Bell::Clock::time_point deadline);
  void interrupt() { interruption_.request_stop(); }

 private:
  void count(const std::vector<store::StoredMessage>& messages);
  /// Waits for the bell, unless there are messages to be counted for backlog() meanwhile.
  void rest(Bell::Clock::time_point deadline);

  std::string uplink_;
  std::string destination_;
  const Selection& selection_;
  store::Writer& writer_;
  Counters& counters_;
  Counter& set_aside_;
  Bell bell_;
  store::Sequence read_up_to_;
  /// The last message that read() gave.
  store::Sequence handed_out_;
  bool found_nothing_ = false;
  bool saw_stop_ = false;
  std::atomic<store::Sequence> position_;
  std::atomic<bool> connected_ = false;
  Bell::Clock::time_point connected_at_;
  std::stop_source interruption_;

  mutable std::mutex mutex_;
  mutable Backlog backlog_;
  std::string status_ = "{}";
  std::string last_error_;
  std::optional<Bell::Clock::time_point> stop_by_;
};

}  // namespace edge::transport
