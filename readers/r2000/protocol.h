#pragma once

#include <cstdint>

#include "readers/polled/options.h"
#include "readers/polled/protocol.h"

namespace edge::readers::r2000 {

using polled::ByteView;

/// A frame is `A0 Len Adr Cmd Data Check`, and its bytes add up to zero.
class Protocol final : public polled::Protocol {
 public:
  Protocol(const polled::Options& options, std::uint8_t unit) : options_(options), unit_(unit) {}

  polled::Framing framing() const override;
  polled::Request identify() const override;
  polled::Requests setUp() const override;
  polled::Requests inventory(std::uint16_t antenna) const override;
  polled::Requests readInputs() const override;
  polled::Requests setOutput(std::uint16_t port, bool state) const override;
  polled::Answer onFrame(ByteView frame, Time now, Reporter& reporter) override;
  std::vector<Fact> describe() const override { return facts_; }

 private:
  polled::Request request(polled::Request::Purpose purpose, std::uint8_t command,
                          const polled::Bytes& data, std::uint16_t port = 0) const;

  const polled::Options& options_;
  std::uint8_t unit_;
  std::vector<Fact> facts_;
};

}  // namespace edge::readers::r2000
