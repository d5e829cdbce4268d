#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "readers/driver.h"
#include "readers/polled/frame_finder.h"
#include "readers/reporter.h"

/// Readers that take one command at a time and read tags only when asked.
namespace edge::readers::polled {

struct Request {
  enum class Purpose { kIdentify, kPower, kSelect, kInventory, kInput, kOutput };

  Purpose purpose;
  /// Which its answers repeat.
  std::uint8_t command;
  Bytes bytes;
  /// The antenna or the output that it is about.
  std::uint16_t port = 0;
};
using Requests = std::vector<Request>;

/// What a frame means for the request that it answers.
struct Answer {
  enum class Kind {
    /// It answers nothing.
    kUnrelated,
    kMoreFollows,
    /// Only a silence will tell whether more follows.
    kPerhapsLast,
    kDone,
    kNoAntenna,
    kRefused,
  };

  Kind kind = Kind::kUnrelated;
  /// Nothing for a refusal that does not say what it refuses.
  std::optional<std::uint8_t> command;
  /// The device's code for a refusal.
  std::uint8_t code = 0;
};

/// The commands and frames of one family, for one connection. Session decides when to send what.
class Protocol {
 public:
  virtual ~Protocol() = default;

  virtual Framing framing() const = 0;

  /// Harmless, and answered by every member of the family.
  virtual Request identify() const = 0;
  /// After identify(), whether or not that was answered.
  virtual Requests setUp() const = 0;
  /// Reads the tags at one antenna once: a kInventory, perhaps after a kSelect.
  virtual Requests inventory(std::uint16_t antenna) const = 0;
  virtual Requests readInputs() const = 0;
  /// Empty if there is no such output.
  virtual Requests setOutput(std::uint16_t port, bool state) const = 0;
  /// As soon as a level is known, and before its setOutput(). For a command that sets all outputs.
  virtual void noteOutput(std::uint16_t /*port*/, bool /*state*/) {}

  /// Gives the reads and inputs in an intact frame to `reporter`, asked for or not.
  virtual Answer onFrame(ByteView frame, Time now, Reporter& reporter) = 0;

  virtual std::vector<Fact> describe() const = 0;
};

/// Adds a read to the report, for the caller to complete. Null, and counted, if `epc` is no EPC.
Read* addRead(Reporter& reporter, Time now, ByteView epc, std::uint16_t antenna);

/// Counts an intact frame whose tags are not laid out as they must be.
void dropTagFrame(Reporter& reporter, Time now, ByteView frame);

}  // namespace edge::readers::polled
