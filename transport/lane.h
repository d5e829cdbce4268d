#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>

#include "transport/feed.h"
#include "transport/selection.h"
#include "transport/uplink.h"
#include "transport/uplink_state.h"

namespace edge::transport {

/// One uplink with its feed, and the thread that makes it try again after every failure.
class Lane {
 public:
  /// Throws Error, and does no I/O.
  Lane(const Setting& table, const Uplink::Context& context);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() { join(); }

  const std::string& name() const { return table_.name(); }
  const Setting& table() const { return table_; }
  const Selection& selection() const { return selection_; }
  UplinkState state() const;
  bool connected() const { return feed_ && feed_->connected(); }

  /// As Uplink::prepare(), and names the uplink.
  void prepare() const;
  /// The first message is the one after `position`.
  void start(store::Writer& writer, store::Sequence position, Counters& counters,
             std::string status);

  /// Before start(), these three do nothing.
  void ring();
  void setStatus(const std::string& status);
  store::Sequence position() const { return feed_ ? feed_->position() : 0; }

  /// Lets it deliver until `deadline`, without waiting for that.
  void stop(Bell::Clock::time_point deadline);
  /// Waits for it to end: at once if stop() gave it no time.
  void join();

 private:
  void run(Feed& feed);

  Setting table_;
  std::unique_ptr<Uplink> uplink_;
  Selection selection_;
  std::optional<Feed> feed_;
  std::future<void> running_;
};

}  // namespace edge::transport
