#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/settings.h"
#include "net/channel.h"

namespace edge::net {

struct SerialSettings {
  enum class Parity { kNone, kEven, kOdd };

  /// For Setting::allowOnly().
  static constexpr std::array<std::string_view, 5> kKeys{"device", "baud", "parity", "data_bits",
                                                         "stop_bits"};

  /// Throws Error; does no I/O.
  static SerialSettings from(const Setting& table, unsigned default_baud);

  std::filesystem::path device;
  unsigned baud = 0;
  Parity parity = Parity::kNone;
  unsigned data_bits = 8;
  unsigned stop_bits = 1;
};

/// An open serial port, raw and without flow control.
class SerialPort final : public Channel {
 public:
  /// Throws ChannelError, also if another program holds the port's lock.
  explicit SerialPort(const SerialSettings& settings);
  ~SerialPort() override;

  std::size_t read(std::span<std::uint8_t> buffer, Time deadline) override;
  void write(std::span<const std::uint8_t> bytes, Time deadline,
             const std::stop_token& stop) override;
  void wake() override;
  void close() override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// For a person, from the `errno` of opening, locking or using a serial port.
std::string causeOfSerialError(int error_number);

}  // namespace edge::net
