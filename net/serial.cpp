#include "net/serial.h"

#include <boost/asio/serial_port.hpp>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/text.h"
#include "net/event_loop.h"

namespace edge::net {
namespace {

constexpr std::array kBaudRates{1200U,  2400U,   4800U,   9600U,   19200U, 38400U,
                                57600U, 115200U, 230400U, 460800U, 921600U};

[[noreturn]] void throwSerialError(const AsioError& error) {
  if (error == asio::error::operation_aborted) throw ChannelError("timed out");
  throw ChannelError(causeOfSerialError(error == asio::error::eof ? EIO : error.value()));
}

void applySerialSettings(asio::serial_port& port, const SerialSettings& settings) {
  using Port = asio::serial_port;
  constexpr std::array kParities{Port::parity::none, Port::parity::even, Port::parity::odd};
  try {
    port.set_option(Port::baud_rate(settings.baud));
    port.set_option(Port::character_size(settings.data_bits));
    port.set_option(Port::parity(kParities.at(static_cast<std::size_t>(settings.parity))));
    port.set_option(
        Port::stop_bits(settings.stop_bits == 2 ? Port::stop_bits::two : Port::stop_bits::one));
    port.set_option(Port::flow_control(Port::flow_control::none));
  } catch (const boost::system::system_error&) {
    throw ChannelError("it does not take this baud, parity, data_bits or stop_bits");
  }
}

}  // namespace

std::string causeOfSerialError(int error_number) {
  if (error_number == EIO) return "it was unplugged";
  if (error_number == ENOTTY) return "it is no serial port";
  if (error_number == EACCES)
    return "permission denied; the user may need to be in the group dialout";
  if (error_number == EWOULDBLOCK || error_number == EBUSY)
    return "it is in use by another program or reader";
  return lowerCase(std::generic_category().message(error_number));
}

SerialSettings SerialSettings::from(const Setting& table, unsigned default_baud) {
  SerialSettings settings{.device = table["device"].path(), .baud = default_baud};
  if (const Setting given = table["baud"]) {
    settings.baud = static_cast<unsigned>(given.integer(kBaudRates.front(), kBaudRates.back()));
    if (std::ranges::count(kBaudRates, settings.baud) == 0) {
      given.fail(fmt::format("must be one of {}", fmt::join(kBaudRates, ", ")));
    }
  }
  if (const Setting given = table["parity"]) {
    settings.parity = static_cast<Parity>(given.choice({"none", "even", "odd"}));
  }
  if (const Setting given = table["data_bits"]) {
    settings.data_bits = static_cast<unsigned>(given.integer(7, 8));
  }
  if (const Setting given = table["stop_bits"]) {
    settings.stop_bits = static_cast<unsigned>(given.integer(1, 2));
  }
  return settings;
}

struct SerialPort::State {
  EventLoop loop;
  asio::serial_port port{loop.context()};
};

SerialPort::SerialPort(const SerialSettings& settings) : state_(std::make_unique<State>()) {
  AsioError error;
  if (state_->port.open(settings.device.string(), error)) throwSerialError(error);
  // Two programs on one port would each get half of the bytes.
  if (flock(state_->port.native_handle(), LOCK_EX | LOCK_NB) != 0) {
    throw ChannelError(causeOfSerialError(errno));
  }
  applySerialSettings(state_->port, settings);
}

SerialPort::~SerialPort() = default;

std::size_t SerialPort::read(std::span<std::uint8_t> buffer, Time deadline) {
  const auto [error, bytes] = state_->loop.read(state_->port, buffer, deadline);
  if (error) throwSerialError(error);
  return bytes;
}

void SerialPort::write(std::span<const std::uint8_t> bytes, Time deadline,
                       const std::stop_token& stop) {
  if (const AsioError error = state_->loop.write(state_->port, bytes, deadline, stop)) {
    throwSerialError(error);
  }
}

void SerialPort::wake() { state_->loop.wake(); }

void SerialPort::close() {
  AsioError ignored;
  std::ignore = state_->port.close(ignored);
}

}  // namespace edge::net
