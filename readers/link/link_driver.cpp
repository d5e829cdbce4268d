#include "readers/link/link_driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/clock.h"
#include "core/overloaded.h"
#include "readers/pause.h"

namespace edge::readers::link {
namespace {

constexpr Duration kConnectTimeout = 5s;
constexpr Duration kHandshakeTimeout = 10s;
constexpr Duration kWriteTimeout = 10s;
/// About a thousand reads: enough to make a Report's cost vanish, and few enough to stay in cache.
constexpr std::size_t kChannelReadBytes = 64 << 10;

/// A faulty certificate or a lack of descriptors is tried again like any other failure.
template <typename Open>
auto opened(Open open) {
  try {
    return open();
  } catch (const std::runtime_error& error) {
    throw net::ChannelError(error.what());
  }
}

std::unique_ptr<net::Channel> openChannel(const Endpoint& endpoint, const std::stop_token& stop) {
  if (const auto* serial = std::get_if<net::SerialSettings>(&endpoint)) {
    return std::make_unique<net::SerialPort>(*serial);
  }
  const auto& [address, tls] = std::get<Dial>(endpoint);
  auto connection = std::make_unique<net::TcpConnection>();
  connection->connect(address, currentTime() + kConnectTimeout, stop);
  connection->detectDeadPeer();
  if (tls) connection->startTlsAsClient(*tls, currentTime() + kHandshakeTimeout, stop);
  return connection;
}

std::string attemptAt(const Endpoint& endpoint) {
  return std::visit(
      Overloaded{[](const Dial& it) { return "connect to " + it.address.text(); },
                 [](const Listen& it) { return "listen on " + it.address.text(); },
                 [](const net::SerialSettings& it) { return "open " + it.device.string(); }},
      endpoint);
}

std::vector<Claim> claimsAt(const Endpoint& endpoint, const Setting& table) {
  if (std::holds_alternative<net::SerialSettings>(endpoint)) return {Claim::ofSerialPort(table)};
  const auto* listen = std::get_if<Listen>(&endpoint);
  if (listen == nullptr || listen->address.port == 0) return {};
  Claim claim = Claim::ofPort(table, listen->address);
  claim.terms = "calls";
  claim.parts = listen->peers;
  claim.remedy =
      "devices that dial in share a port only with each other, given the same listen and a peer "
      "each";
  return {claim};
}

}  // namespace

LinkDriver::LinkDriver(const Setting& table, ReaderId id, Counters& counters, Endpoint endpoint)
    : endpoint_(std::move(endpoint)),
      claims_(claimsAt(endpoint_, table)),
      counters_(counters),
      reporter_(table.name(), id, counters),
      buffer_(kChannelReadBytes) {}

void LinkDriver::run(const ReportSink& sink, std::stop_token stop) {
  const std::stop_callback on_stop(stop, [this] { wake(); });
  Backoff backoff = reconnectionBackoff();
  while (!stop.stop_requested()) {
    Duration lasted{};
    try {
      if (const auto* listen = std::get_if<Listen>(&endpoint_)) {
        serve(*listen, sink, stop);
      } else {
        lasted = hold({opened([&] { return openChannel(endpoint_, stop); })}, sink, stop);
      }
    } catch (const net::ChannelError& error) {
      if (stop.stop_requested()) break;
      reporter_.setState(currentTime(), Health::kDown,
                         fmt::format("cannot {}: {}", attemptAt(endpoint_), error.what()));
    }
    deliver(sink);
    pause(backoff.after(lasted), stop);
  }
}

void LinkDriver::serve(const Listen& listen, const ReportSink& sink, const std::stop_token& stop) {
  const Introduction expected = introduction();
  Switchboard switchboard = opened([&] {
    if (listen.tls) listen.tls->checkFiles();
    return Switchboard(listen, expected, {reporter_.name(), {}, counters_}, [this] { wake(); });
  });
  switchboard_ = &switchboard;
  reporter_.setWaiting(currentTime(), "it to connect to " + switchboard.address().text());
  deliver(sink);
  while (!stop.stop_requested()) {
    if (std::optional<Connection> call = switchboard.next(stop)) {
      hold(std::move(*call), sink, stop);
      deliver(sink);
    }
  }
  switchboard_ = nullptr;
}

/// Runs one connection to its end, and gives how long it lasted.
Duration LinkDriver::hold(Connection connection, const ReportSink& sink,
                          const std::stop_token& stop) {
  const Time connected = currentTime();
  setChannel(std::move(connection.channel));
  conversation_ = converse(reporter_, connected);
  write_failed_at_ = kNever;
  try {
    talk(connection.opening, sink, stop);
  } catch (const net::ChannelError& error) {
    if (!stop.stop_requested()) conversation_->onClosed(error.what(), currentTime());
  }
  channel_->close();
  setChannel(nullptr);
  return currentTime() - connected;
}

void LinkDriver::talk(ByteView opening, const ReportSink& sink, const std::stop_token& stop) {
  const auto yields_at = [this] {
    return switchboard_ != nullptr && switchboard_->hasDevice() ? conversation_->yieldsAt()
                                                                : kNever;
  };
  turn(opening, sink, stop);
  while (!stop.stop_requested()) {
    if (conversation_->failure()) throw net::ChannelError(*conversation_->failure());
    // Taken before the read, since time spent waiting for the sink is not the device's silence.
    const Time looked = currentTime();
    turn(read(yields_at()), sink, stop);
    if (looked >= yields_at()) throw net::ChannelError("it fell silent, and a new call came");
  }
  sendOutputs();
  const Time deadline = currentTime() + conversation_->close();
  write(stop);
  while (!conversation_->failure() && currentTime() < deadline) turn(read(deadline), sink, stop);
}

void LinkDriver::turn(ByteView arrived, const ReportSink& sink, const std::stop_token& stop) {
  conversation_->receive(arrived, currentTime());
  sendOutputs();
  write(stop);
  deliver(sink);
  if (currentTime() - kWriteTimeout > write_failed_at_) {
    throw net::ChannelError("it does not take what we send");
  }
}

ByteView LinkDriver::read(Time deadline) {
  const Time until = std::min(deadline, conversation_->deadline());
  return ByteView(buffer_).first(channel_->read(buffer_, until));
}

/// After a failed write the connection is kept a little longer, since a peer that has hung up may
/// have left reads in the socket.
void LinkDriver::write(const std::stop_token& stop) {
  const Bytes output = conversation_->takeOutput();
  if (write_failed_at_ != kNever) return;
  try {
    channel_->write(output, currentTime() + kWriteTimeout, stop);
  } catch (const net::ChannelError&) {
    write_failed_at_ = currentTime();
  }
}

void LinkDriver::deliver(const ReportSink& sink) {
  if (std::optional<Report> report = reporter_.take(currentTime())) sink(std::move(*report));
}

void LinkDriver::setOutput(std::uint16_t port, bool state) {
  const std::scoped_lock lock(mutex_);
  outputs_.set(port, state);
  if (channel_) channel_->wake();
}

void LinkDriver::sendOutputs() {
  if (!conversation_->acceptsOutputs()) return;
  const std::scoped_lock lock(mutex_);
  while (const auto* output = outputs_.takeNext()) {
    conversation_->setOutput(output->port, output->state);
  }
}

/// A device on a new channel may have restarted, so it is told every output again.
void LinkDriver::setChannel(std::unique_ptr<net::Channel> channel) {
  const std::scoped_lock lock(mutex_);
  channel_ = std::move(channel);
  outputs_.oweAll();
}

void LinkDriver::wake() {
  const std::scoped_lock lock(mutex_);
  if (channel_) channel_->wake();
}

std::vector<Fact> LinkDriver::describe() const {
  return conversation_ ? conversation_->describe() : std::vector<Fact>();
}

}  // namespace edge::readers::link
