#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "readers/driver.h"
#include "readers/link/conversation.h"
#include "readers/link/endpoint.h"
#include "readers/link/switchboard.h"
#include "readers/output_levels.h"
#include "readers/reporter.h"

namespace edge::readers::link {

/// The base of each driver whose device is a stream of bytes: the socket or serial port, the clock
/// and the reconnection that a Conversation lacks.
class LinkDriver : public Driver {
 public:
  std::vector<Claim> claims() const final { return claims_; }
  void run(const ReportSink& sink, std::stop_token stop) final;
  void setOutput(std::uint16_t port, bool state) final;
  std::vector<Fact> describe() const final;

 protected:
  LinkDriver(const Setting& table, ReaderId id, Counters& counters, Endpoint endpoint);

  /// For each connection. `reporter` outlives it.
  virtual std::unique_ptr<Conversation> converse(Reporter& reporter, Time connected) const = 0;
  virtual Introduction introduction() const = 0;

 private:
  void serve(const Listen& listen, const ReportSink& sink, const std::stop_token& stop);
  Duration hold(Connection connection, const ReportSink& sink, const std::stop_token& stop);
  void talk(ByteView opening, const ReportSink& sink, const std::stop_token& stop);
  void turn(ByteView arrived, const ReportSink& sink, const std::stop_token& stop);
  ByteView read(Time deadline);
  void write(const std::stop_token& stop);
  void sendOutputs();
  void deliver(const ReportSink& sink);
  void setChannel(std::unique_ptr<net::Channel> channel);
  void wake();

  const Endpoint endpoint_;
  const std::vector<Claim> claims_;
  Counters& counters_;
  Reporter reporter_;
  Bytes buffer_;
  std::unique_ptr<Conversation> conversation_;
  Time write_failed_at_ = kNever;
  /// While serve() runs.
  Switchboard* switchboard_ = nullptr;

  /// Other threads set outputs and wake the channel.
  std::mutex mutex_;
  std::unique_ptr<net::Channel> channel_;
  OutputLevels outputs_;
};

}  // namespace edge::readers::link
