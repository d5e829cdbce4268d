#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "readers/clock_map.h"
#include "readers/link/conversation.h"
#include "readers/llrp/exchange.h"
#include "readers/llrp/frame_splitter.h"
#include "readers/llrp/notices.h"
#include "readers/llrp/options.h"
#include "readers/llrp/report_decoder.h"
#include "readers/llrp/setup.h"
#include "readers/progress.h"
#include "readers/reporter.h"

namespace edge::readers::llrp {

/// True if these are the first bytes of a reader, whoever dialled: a whole notification.
bool beginsWithGreeting(ByteView opening);

/// The client's side of one connection, whoever dialled.
class Session final : public link::Conversation {
 public:
  /// `options` and `reporter` outlive it.
  Session(const Options& options, Reporter& reporter, Time connected);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  void receive(ByteView bytes, Time now) override;
  Time deadline() const override;
  Bytes takeOutput() override { return exchange_.takeOutput(); }
  bool acceptsOutputs() const override { return setup_.acceptsOutputs(); }
  void setOutput(std::uint16_t port, bool state) override;
  const std::optional<std::string>& failure() const override { return failure_; }
  Time yieldsAt() const override;
  /// Asks the reader to switch its radio off and hang up.
  Duration close() override;
  void onClosed(const std::string& cause, Time now) override;
  std::vector<Fact> describe() const override;

 private:
  void takeFrames();
  void onFrame(const Frame& frame);
  void onNotification(const Notification& notification);
  void onAttempt(Attempt attempt);
  void onAntenna(const AntennaNotice& notice);
  void onDamage(const Damage& damage);
  void publish();
  void watchSilence();
  Time nextPing() const;

  const Options& options_;
  Reporter& reporter_;
  Exchange exchange_;
  Setup setup_;
  FrameSplitter splitter_;
  ReportDecoder decoder_;
  ClockMap clock_;
  Progress progress_;

  Time now_;
  /// When the last whole frame came. Noise is no sign of life.
  Time last_heard_;
  Time last_ping_ = kLongAgo;
  Time no_reads_warning_;
  /// The stream's first bytes, which tell what a peer is that is no reader.
  Bytes opening_;
  bool heard_frame_ = false;
  bool announced_close_ = false;
  std::optional<std::string> failure_;

  /// What the current arrival held, until publish() gives it times.
  struct StampedInput {
    DeviceTime stamp;
    InputNotice notice;
  };
  std::vector<DeviceTime> stamps_;
  std::vector<StampedInput> inputs_;
  bool had_keepalive_ = false;
  std::optional<Time> answered_ping_;
};

}  // namespace edge::readers::llrp
