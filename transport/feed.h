#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/counters.h"
#include "store/commit.h"
#include "store/outbox_reader.h"
#include "store/writer.h"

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

/// All that one uplink sees of the agent: its way through the outbox, the status, and the request
/// to stop. Its bell rings when any of them changes.
class Feed {
 public:
  struct Parts {
    std::string uplink;
    std::filesystem::path data_dir;
    store::Sequence position = 0;
    store::Writer& writer;
    Bell& bell;
    Counters& counters;
  };

  explicit Feed(const Parts& parts);

  // For the uplink's thread.

  /// The next committed messages, about `bytes` of them at most. Throws Error if the disk fails.
  std::vector<store::StoredMessage> read(std::size_t bytes);
  /// Makes read() start again from the first message that is not settled.
  void rewind() { read_up_to_ = position_; }
  void settle(store::Progress progress);
  void setConnected(bool connected) { connected_ = connected; }
  /// One JSON object.
  std::string status() const;
  /// Once set, the uplink delivers what it can until then, and returns.
  std::optional<Bell::Clock::time_point> stopBy() const;

  // For any thread.

  Bell& bell() { return bell_; }
  bool connected() const { return connected_; }
  std::uint64_t backlog() const;
  void setStatus(std::string status);
  void stop(Bell::Clock::time_point deadline);

 private:
  std::string uplink_;
  store::Writer& writer_;
  Bell& bell_;
  store::OutboxReader reader_;
  Counter& set_aside_;
  store::Sequence read_up_to_;
  std::atomic<store::Sequence> position_;
  std::atomic<bool> connected_ = false;

  mutable std::mutex mutex_;
  std::string status_ = "{}";
  std::optional<Bell::Clock::time_point> stop_by_;
};

}  // namespace edge::transport
