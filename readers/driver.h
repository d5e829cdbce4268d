#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/catalog.h"
#include "core/counters.h"
#include "core/observation.h"
#include "core/settings.h"
#include "readers/claim.h"

namespace edge::readers {

/// Takes what a driver observed. It blocks while the agent is behind, which pushes back on the
/// reader through the socket.
using ReportSink = std::function<void(Report&&)>;

/// One thing that a reader said of itself, for a person: {"Firmware", "5.14.0.240"}.
struct Fact {
  std::string name;
  std::string value;
};

/// The connection to one reader.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Throws Error if the site's rules do not declare a stream or field that it feeds.
  virtual void checkStreams(const Catalog& /*catalog*/) const {}

  /// For checkClaims(), with those of the site's other readers.
  virtual std::vector<Claim> claims() const { return {}; }

  /// Before run(), in a program that is not the site's agent: it must not take what is kept for
  /// the agent, such as the messages that a broker has queued.
  virtual void beGuest() {}

  /// Connects, reports, and reconnects after any failure, until `stop` is requested; then returns
  /// promptly. Each change of state is logged, and reported as Health. The caller gives it a
  /// thread of its own.
  virtual void run(const ReportSink& sink, std::stop_token stop) = 0;

  /// Throws Error, without a location, unless setOutput() can set this port.
  virtual void checkOutput(std::uint16_t /*port*/) const {
    throw Error("the driver of that reader has no outputs");
  }

  /// Sets a numbered output, now or as soon as the reader is connected, and again after each
  /// reconnection. What was set before a stop is written before run() returns, if the reader can be
  /// reached. Any thread may call it, and it does not block.
  virtual void setOutput(std::uint16_t /*port*/, bool /*state*/) {}

  /// What the connected reader has said of itself so far. Only the sink may call it.
  virtual std::vector<Fact> describe() const { return {}; }
};

/// The driver for one `[readers.NAME]` table. Checks the table, throwing Error, and does no I/O.
std::unique_ptr<Driver> makeDriver(const Setting& table, ReaderId id, Counters& counters);

}  // namespace edge::readers
