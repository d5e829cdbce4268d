#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "readers/clock_map.h"
#include "readers/llrp/exchange.h"
#include "readers/llrp/frame_splitter.h"
#include "readers/llrp/notices.h"
#include "readers/llrp/options.h"
#include "readers/llrp/report_decoder.h"
#include "readers/llrp/setup.h"
#include "readers/progress.h"
#include "readers/reporter.h"

namespace edge::readers::llrp {

/// The client's side of one connection, whoever dialled. It owns no socket and reads no clock:
/// bytes and times go in, bytes come out, and observations go to the Reporter.
class Session {
 public:
  /// `options` and `reporter` outlive it.
  Session(const Options& options, Reporter& reporter, Time connected);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Takes what has arrived, if anything, and does what is due. Call it by deadline(), and take
  /// the Reporter's report after each call.
  void receive(ByteView bytes, Time now);
  Time deadline() const;

  /// The bytes to send.
  Bytes takeOutput() { return exchange_.takeOutput(); }

  bool acceptsOutputs() const { return setup_.acceptsOutputs(); }
  void setOutput(std::uint16_t port, bool state);

  /// Why the connection must be closed, once it must.
  const std::optional<std::string>& failure() const { return failure_; }

  /// The connection has ended, for `cause`. Saves what it can of a frame that was left open, and
  /// reports the reader as down.
  void onClosed(const std::string& cause, Time now);

  /// Asks the reader to switch its radio off and hang up.
  void close();

  std::vector<Fact> describe() const;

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
