#include "readers/modbus/bus.h"

#include <fmt/core.h>
#include <modbus/modbus.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/clock.h"
#include "core/ids.h"
#include "core/text.h"

namespace edge::readers::modbus {
namespace {

/// A line that never falls quiet has another master on it, or a unit that babbles.
constexpr int kMostTimeoutsAwaitingQuiet = 4;

std::string causeOf(int error) {
  if (error == ETIMEDOUT || error == EINPROGRESS) return "no answer";
  return lowerCase(error >= MODBUS_ENOBASE ? modbus_strerror(error)
                                           : std::generic_category().message(error));
}

modbus_t* newContext(const Options& options) {
  if (const auto* address = std::get_if<net::TcpAddress>(&options.line)) {
    return modbus_new_tcp_pi(address->host.c_str(), std::to_string(address->port).c_str());
  }
  const auto& serial = std::get<net::SerialSettings>(options.line);
  return modbus_new_rtu(serial.device.c_str(), static_cast<int>(serial.baud),
                        std::string_view("NEO").at(indexOf(serial.parity)),
                        static_cast<int>(serial.data_bits), static_cast<int>(serial.stop_bits));
}

/// RTU frames are told apart by a silence of 3.5 characters, which libmodbus does not keep.
Duration frameGapOf(const net::SerialSettings& serial) {
  return std::max<Duration>(1750us, fromSeconds(3.5 * 11 / serial.baud));
}

/// Negative on failure, with errno set.
int transact(modbus_t* context, const Request& request, std::vector<std::uint16_t>& values) {
  const int address = request.first.address;
  if (request.write) return modbus_write_bit(context, address, *request.write ? 1 : 0);
  values.resize(static_cast<std::size_t>(request.count));
  if (!holdsBits(request.first.table)) {
    const auto read = request.first.table == Table::kHoldingRegister ? modbus_read_registers
                                                                     : modbus_read_input_registers;
    return read(context, address, request.count, values.data());
  }
  std::array<std::uint8_t, MODBUS_MAX_READ_BITS> bits{};
  const auto read = request.first.table == Table::kCoil ? modbus_read_bits : modbus_read_input_bits;
  const int result = read(context, address, request.count, bits.data());
  std::copy_n(bits.begin(), std::max(result, 0), values.begin());
  return result;
}

}  // namespace

struct Bus::State {
  /// Null while it is closed. Only the driver's thread changes it, and under the mutex.
  std::unique_ptr<modbus_t, decltype(&modbus_free)> context{nullptr, modbus_free};
  std::mutex mutex;
};

Bus::Bus(const Options& options) : options_(options), state_(std::make_unique<State>()) {}

Bus::~Bus() { close(); }

void Bus::open() {
  if (state_->context) return;
  const auto refuse = [&](const std::string& cause) {
    throw BusError(fmt::format("cannot {} {}: {}", options_.isSerial() ? "open" : "connect to",
                               options_.lineText(), cause));
  };
  decltype(State::context) context(newContext(options_), modbus_free);
  if (!context) refuse(causeOf(errno));
  // Its own error recovery stays off, as that can loop without end once a server has gone.
  const auto seconds = static_cast<std::uint32_t>(options_.timeout / 1s);
  const auto microseconds = static_cast<std::uint32_t>((options_.timeout % 1s).count());
  modbus_set_response_timeout(context.get(), seconds, microseconds);
  modbus_set_byte_timeout(context.get(), seconds, microseconds);
  if (modbus_connect(context.get()) != 0) {
    refuse(options_.isSerial() ? net::causeOfSerialError(errno) : causeOf(errno));
  }
  if (options_.isSerial() && flock(modbus_get_socket(context.get()), LOCK_EX | LOCK_NB) != 0) {
    const int error = errno;
    modbus_close(context.get());
    refuse(net::causeOfSerialError(error));
  }
  const std::scoped_lock lock(state_->mutex);
  state_->context = std::move(context);
}

void Bus::close() {
  const std::scoped_lock lock(state_->mutex);
  if (state_->context) modbus_close(state_->context.get());
  state_->context.reset();
}

Reply Bus::ask(const Request& request) {
  modbus_t* context = state_->context.get();
  if (const auto* serial = std::get_if<net::SerialSettings>(&options_.line)) {
    std::this_thread::sleep_for(frameGapOf(*serial));
    modbus_flush(context);
  }
  modbus_set_slave(context, request.first.unit);
  Reply reply;
  const int result = transact(context, request, reply.values);
  // libmodbus 3.1.6 gives 0 for some replies from the wrong unit.
  if (result != request.count) return failure(result < 0 ? errno : EMBBADSLAVE);
  return reply;
}

Reply Bus::failure(int error) {
  using enum Reply::Outcome;
  if (error == EMBXILADD || error == EMBXILVAL) return {kNoSuchPlace, {}, causeOf(error)};
  if (error == EMBXGPATH || error == EMBXGTAR) {
    return {kUnanswered, {}, "the gateway cannot reach it"};
  }
  if (error >= EMBXILFUN && error < EMBXGPATH) return {kRefused, {}, causeOf(error)};
  const bool garbled = error >= MODBUS_ENOBASE;
  if (!options_.isSerial() || (!garbled && error != ETIMEDOUT)) {
    // A late reply ends with its connection, and an adapter that was unplugged must be reopened.
    close();
  } else if (garbled) {
    awaitQuiet();
  }
  return {kUnanswered, {}, causeOf(error)};
}

void Bus::awaitQuiet() {
  if (!options_.isSerial() || !state_->context) return;
  const Time deadline = currentTime() + options_.timeout * kMostTimeoutsAwaitingQuiet;
  pollfd line{.fd = modbus_get_socket(state_->context.get()), .events = POLLIN, .revents = 0};
  while (poll(&line, 1, static_cast<int>(options_.timeout / 1ms)) > 0 && line.revents == POLLIN &&
         currentTime() < deadline) {
    modbus_flush(state_->context.get());
  }
}

void Bus::abandon() {
  const std::scoped_lock lock(state_->mutex);
  if (state_->context && !options_.isSerial()) {
    shutdown(modbus_get_socket(state_->context.get()), SHUT_RDWR);
  }
}

}  // namespace edge::readers::modbus
