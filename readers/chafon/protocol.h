#pragma once

#include <cstdint>
#include <optional>

#include "readers/polled/options.h"
#include "readers/polled/protocol.h"

namespace edge::readers::chafon {

using polled::ByteView;

/// Both use the same inventory command, with other parameters and another answer.
enum class Dialect { kReader18, kReader288 };

struct Settings {
  std::uint8_t unit = 255;
  /// Nothing to learn it from the reader.
  std::optional<Dialect> dialect;
  /// What turns the reader's signal byte into dBm. Without it, reads have no RSSI.
  std::optional<int> rssi_offset;
};

/// A command is `Len Adr Cmd Data CRC`, and an answer `Len Adr Cmd Status Data CRC`. There is no
/// start byte.
class Protocol final : public polled::Protocol {
 public:
  Protocol(const polled::Options& options, const Settings& settings)
      : options_(options), settings_(settings), dialect_(settings.dialect) {}

  polled::Framing framing() const override;
  polled::Request identify() const override;
  polled::Requests setUp() const override;
  polled::Requests inventory(std::uint16_t antenna) const override;
  polled::Requests readInputs() const override;
  polled::Requests setOutput(std::uint16_t port, bool state) const override;
  void noteOutput(std::uint16_t port, bool state) override;
  polled::Answer onFrame(ByteView frame, Time now, Reporter& reporter) override;
  std::vector<Fact> describe() const override { return facts_; }

 private:
  polled::Request request(polled::Request::Purpose purpose, std::uint8_t command,
                          const polled::Bytes& data, std::uint16_t port = 0) const;
  void onInformation(ByteView data);
  /// False if they fit no dialect that the reader may have.
  bool onTags(ByteView data, Time now, Reporter& reporter);

  const polled::Options& options_;
  Settings settings_;
  std::optional<Dialect> dialect_;
  std::optional<int> present_dbm_;
  /// One command sets them all. Those that the site does not use stay high, as they are at
  /// power-on: on some models the first sounds a buzzer while it is low.
  std::uint8_t output_bits_ = 0x0F;
  std::vector<Fact> facts_;
};

}  // namespace edge::readers::chafon
