#include "readers/link/switchboard.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/clock.h"
#include "readers/link/shared_port.h"
#include "readers/pause.h"

namespace edge::readers::link {
namespace {

constexpr std::size_t kMostCallers = 32;
/// For the handshake and the introduction, and again for the line to become free.
constexpr Duration kCallerPatience = 10s;
/// A caller is not pushed out by newer ones before it has had this long.
constexpr Duration kCallerGrace = 500ms;
constexpr std::size_t kLongestOpening = 8 << 10;
constexpr std::size_t kOpeningStep = 1 << 10;

}  // namespace

Switchboard::Switchboard(const Listen& listen, const Introduction& introduction, Reporter reporter,
                         std::function<void()> on_device)
    : listen_(listen),
      introduction_(introduction),
      on_device_(std::move(on_device)),
      port_(sharedPort<CallPort>(listen.address)),
      reporter_(std::move(reporter)) {
  port_->add(*this);
}

Switchboard::~Switchboard() {
  closing_.request_stop();
  port_->remove(*this);
  for (Caller& caller : callers_) caller.thread = {};
}

bool Switchboard::hasDevice() {
  const std::scoped_lock lock(mutex_);
  return firstAt(Stage::kRecognised) != callers_.end();
}

std::optional<Connection> Switchboard::next(const std::stop_token& stop) {
  const auto best = [this] {
    const auto device = firstAt(Stage::kRecognised);
    if (device != callers_.end() || !introduction_.may_be_silent) return device;
    return firstAt(Stage::kConnected);
  };
  Callers taken;
  {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return best() != callers_.end(); })) return std::nullopt;
    taken.splice(taken.end(), callers_, best());
    // Under the mutex, so that its thread cannot refuse it any more.
    taken.front().thread.request_stop();
  }
  changed_.notify_all();
  Caller& caller = taken.front();
  caller.thread.join();
  return Connection{std::move(caller.connection), std::move(caller.opening)};
}

bool Switchboard::expects(const std::string& host) const {
  return listen_.peers.empty() || std::ranges::count(listen_.peers, host) > 0;
}

void Switchboard::noteTrouble(std::string_view why) {
  const std::scoped_lock lock(mutex_);
  reporter_.warn(currentTime(), fmt::format("cannot take a call: {}", why));
}

void Switchboard::take(std::unique_ptr<net::TcpConnection> connection) {
  if (!expects(connection->peer().host)) {
    const std::scoped_lock lock(mutex_);
    return countRefusal(*connection, "it is not listed in 'peer'");
  }
  makeRoom(closing_.get_token());
  const std::scoped_lock lock(mutex_);
  Caller& caller = callers_.emplace_back(Caller{std::move(connection), currentTime()});
  caller.thread = std::jthread([this, &caller](const std::stop_token& own) { vet(caller, own); });
}

void Switchboard::makeRoom(const std::stop_token& stop) {
  Callers gone;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    while (firstAt(Stage::kRefused) != callers_.end()) {
      gone.splice(gone.end(), callers_, firstAt(Stage::kRefused));
    }
    if (callers_.size() < kMostCallers) return;
    const auto unknown = std::ranges::find_if(callers_, [](const Caller& caller) {
      return caller.stage != Stage::kRecognised && currentTime() - caller.since >= kCallerGrace;
    });
    if (unknown != callers_.end()) {
      countRefusal(*unknown->connection, "it has not introduced itself, and others are waiting");
      unknown->thread.request_stop();
      return gone.splice(gone.end(), callers_, unknown);
    }
    changed_.wait_for(lock, stop, kCallerGrace / 10,
                      [this] { return callers_.size() < kMostCallers; });
  }
}

void Switchboard::vet(Caller& caller, const std::stop_token& stop) {
  std::string refusal = "another device is connected";
  try {
    if (!awaitIntroduction(caller, stop)) return;
    advance(caller, Stage::kRecognised);
    on_device_();
    pause(kCallerPatience, stop);
  } catch (const net::ChannelError& error) {
    refusal = error.what();
  }
  const std::scoped_lock lock(mutex_);
  if (stop.stop_requested()) return;
  countRefusal(*caller.connection, refusal);
  caller.connection->close();
  caller.stage = Stage::kRefused;
}

/// False when stopped.
bool Switchboard::awaitIntroduction(Caller& caller, const std::stop_token& stop) {
  net::TcpConnection& connection = *caller.connection;
  const std::stop_callback on_stop(stop, [&] { connection.wake(); });
  Time deadline = caller.since + kCallerPatience;
  connection.detectDeadPeer();
  if (listen_.tls) connection.startTlsAsServer(*listen_.tls, deadline, stop);
  connection.write(introduction_.hail, deadline, stop);
  advance(caller, Stage::kConnected);

  if (introduction_.may_be_silent) deadline = kNever;
  Bytes& opening = caller.opening;
  std::array<std::uint8_t, kOpeningStep> buffer{};
  while (!stop.stop_requested()) {
    const ByteView more = ByteView(buffer).first(connection.read(buffer, deadline));
    opening.insert(opening.end(), more.begin(), more.end());
    if (introduction_.recognises(opening)) return true;
    if (opening.size() < kLongestOpening && currentTime() < deadline) continue;
    if (opening.empty()) throw net::ChannelError("it said nothing");
    throw net::ChannelError("it is no such device: it began with " +
                            quote(std::string(opening.begin(), opening.end())));
  }
  return false;
}

void Switchboard::advance(Caller& caller, Stage stage) {
  const std::scoped_lock lock(mutex_);
  caller.stage = stage;
  changed_.notify_all();
}

Switchboard::Callers::iterator Switchboard::firstAt(Stage stage) {
  return std::ranges::find(callers_, stage, &Caller::stage);
}

void Switchboard::countRefusal(const net::TcpConnection& connection, std::string_view reason) {
  reporter_.drop(currentTime(), "refused_connection",
                 fmt::format("refused a call from {}: {}", connection.peer().host, reason));
}

}  // namespace edge::readers::link
