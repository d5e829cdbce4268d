#include "readers/link/call_port.h"

#include <algorithm>

#include "readers/pause.h"

namespace edge::readers::link {
namespace {

constexpr Duration kRestAfterTrouble = 500ms;

}  // namespace

CallPort::CallPort(const net::TcpAddress& address) : listener_(address) {}

void CallPort::add(Line& line) {
  const std::scoped_lock lock(mutex_);
  if (!answering_.joinable()) {
    answering_ = std::jthread([this](const std::stop_token& stop) { answerCalls(stop); });
  }
  lines_.push_back(&line);
}

void CallPort::remove(Line& line) {
  const std::scoped_lock lock(mutex_);
  std::erase(lines_, &line);
}

void CallPort::answerCalls(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      auto connection = std::make_unique<net::TcpConnection>();
      if (listener_.accept(*connection, kNever, stop)) putThrough(std::move(connection));
    } catch (const std::runtime_error& error) {
      // The process may be out of descriptors or threads, which passes.
      {
        const std::scoped_lock lock(mutex_);
        if (!lines_.empty()) lines_.front()->noteTrouble(error.what());
      }
      pause(kRestAfterTrouble, stop);
    }
  }
}

void CallPort::putThrough(std::unique_ptr<net::TcpConnection> connection) {
  const std::scoped_lock lock(mutex_);
  if (lines_.empty()) return;
  const auto wanted = std::ranges::find_if(
      lines_, [&](const Line* line) { return line->expects(connection->peer().host); });
  (wanted != lines_.end() ? *wanted : lines_.front())->take(std::move(connection));
}

}  // namespace edge::readers::link
