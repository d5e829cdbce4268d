#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "readers/messages/decoder.h"
#include "readers/progress.h"
#include "readers/reporter.h"

namespace edge::readers::messages {

/// What a silence means.
struct Patience {
  /// A device that is known to send heartbeats is down after this long without a message. Until
  /// then its progress stands still, so a stall of any length makes no tag depart.
  Duration timeout = 90s;
  /// Known from the start, not only from the first heartbeat.
  bool expects_heartbeats = false;
  /// Without heartbeats a stall cannot be told from an empty field. A silence this long is taken
  /// for the second, and progress follows the present at this distance.
  Duration idle_after = 5s;
};

/// Turns one device's payloads into Reports: times, progress and health. It owns no socket, reads
/// no clock and outlives connections.
class Session {
 public:
  Session(std::unique_ptr<Decoder> decoder, Patience patience, Reporter& reporter,
          Counters& counters);

  Decoder& decoder() const { return *decoder_; }
  std::vector<Fact> describe() const;

  void onLinkUp(Time now);
  void onLinkDown(Time now, const std::string& reason);

  /// Gives why the payload was refused as a whole, if it was.
  std::optional<std::string> receive(const Payload& payload, Time now);
  /// Something was thrown away before it reached receive().
  void drop(Time now, std::string_view reason, std::uint64_t count, std::string_view why);
  /// As drop(), for what may have held reads. The gap is reported as an outage, so that the tags
  /// that it hid do not depart.
  void lose(Time now, std::string_view reason, std::uint64_t count, const std::string& why);

  /// Judges the silence up to `now`. Call it only when nothing waits to be received.
  void tick(Time now);

 private:
  struct Clock {
    ClockMap map;
    /// The latest time that it has stamped.
    Time told = kLongAgo;
  };

  /// The newest stamp of a batch and its time, from which the others are measured.
  struct Anchor {
    DeviceTime stamp;
    Time time;
    Time timeOf(DeviceTime other) const;
  };

  Anchor place(Batch& batch, Time now);
  void apply(Batch::What& what, Time time, Time now);
  void noteInput(const InputLevel& input, Time time);
  void noteHeartbeat(Time now);
  void takeReads(std::vector<Read>& reads);
  void tellState(Time time);

  std::unique_ptr<Decoder> decoder_;
  Patience patience_;
  Reporter& reporter_;
  Counters& counters_;

  std::map<std::string, Clock> clocks_;
  std::optional<Progress> progress_;
  std::map<std::string, std::string> facts_;
  std::set<std::uint16_t> known_inputs_;

  /// Each of these is a reason to be down, or "".
  std::string link_fault_ = "not connected";
  std::string blindness_;
  std::string silence_;
  Time blind_since_ = kLongAgo;

  Time last_heard_ = kLongAgo;
  Time last_read_ = kLongAgo;
  Time last_heartbeat_ = kNever;
  int slow_heartbeats_ = 0;
};

}  // namespace edge::readers::messages
