#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "readers/polled/options.h"
#include "readers/polled/protocol.h"

namespace edge::readers::r200 {

using polled::ByteView;

/// Each can be an input or an output.
inline constexpr std::uint16_t kPins = 4;

/// They differ only in a frame's first and last byte: AA and DD, or BB and 7E.
enum class Dialect { kR200, kM100 };

/// A frame is `Head Type Cmd Len16 Payload Sum End`.
class Protocol final : public polled::Protocol {
 public:
  /// Without a dialect, commands go out in both until the module has answered.
  Protocol(const polled::Options& options, std::optional<Dialect> dialect)
      : options_(options), dialect_(dialect) {}

  polled::Framing framing() const override;
  polled::Request identify() const override;
  polled::Requests setUp() const override;
  polled::Requests inventory(std::uint16_t antenna) const override;
  polled::Requests readInputs() const override;
  polled::Requests setOutput(std::uint16_t port, bool state) const override;
  polled::Answer onFrame(ByteView frame, Time now, Reporter& reporter) override;
  std::vector<Fact> describe() const override;

 private:
  polled::Request request(polled::Request::Purpose purpose, std::uint8_t command,
                          const polled::Bytes& payload, std::uint16_t port = 0) const;
  polled::Answer onPin(ByteView payload, Time now, Reporter& reporter) const;

  const polled::Options& options_;
  std::optional<Dialect> dialect_;
  /// Hardware, firmware and maker, as the module numbers them.
  std::array<std::string, 3> information_;
};

}  // namespace edge::readers::r200
