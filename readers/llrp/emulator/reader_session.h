#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/observation.h"
#include "readers/llrp/frame_splitter.h"
#include "readers/llrp/writer.h"

namespace edge::readers::llrp {

/// The reader's side of LLRP, without a socket or a clock: an Impinj-like reader that has room for
/// one ROSpec. Like a real one, it keeps its ROSpec and its outputs between connections.
class ReaderSession {
 public:
  static constexpr std::uint16_t kInputs = 4;
  static constexpr std::uint16_t kOutputs = 8;

  explicit ReaderSession(std::uint16_t antennas) : antennas_(antennas) {}

  /// A frame that tells a client what became of an attempt to connect.
  static Bytes attemptFrame(Attempt attempt, Time now);

  void onConnected(Time now);
  void onDisconnected() { connected_ = false; }
  void onOtherClient(Time now);
  /// False once the client has asked to close.
  bool isConnected() const { return connected_; }

  /// Takes what has arrived, if anything, and does what is due. Call it by deadline().
  void receive(ByteView bytes, Time now);
  Time deadline() const { return next_keepalive_; }

  bool isReading() const { return connected_ && rospec_ && rospec_->active; }
  /// Reports the reads of the antennas that the ROSpec uses, if isReading().
  void send(std::span<const Read> reads);
  void setInput(Time time, std::uint16_t port, bool state);
  bool output(std::uint16_t port) const { return outputs_.contains(port) && outputs_.at(port); }

  /// The bytes to send.
  Bytes takeOutput() { return std::exchange(output_, {}); }
  std::size_t outputSize() const { return output_.size(); }

 private:
  struct RoSpec {
    std::uint32_t id = 0;
    bool starts_when_enabled = false;
    bool has_impinj_fields = false;
    std::vector<std::uint16_t> antennas;
    bool enabled = false;
    bool active = false;
  };

  void onRequest(const Frame& request, Time now);
  /// Each of these three gives the fault to refuse the request with, or null.
  const char* setConfig(Cursor body, Time now);
  const char* addRoSpec(Cursor body);
  const char* commandRoSpec(MessageType command, std::uint32_t id);
  void writeConfig(Writer& out, Cursor request) const;

  std::uint16_t antennas_;
  bool connected_ = false;
  bool extensions_ = false;
  std::optional<FrameSplitter> splitter_;
  std::optional<RoSpec> rospec_;
  std::map<std::uint16_t, bool> inputs_;
  std::map<std::uint16_t, bool> outputs_;
  Duration keepalive_{};
  Time next_keepalive_ = kNever;
  Bytes output_;
};

}  // namespace edge::readers::llrp
