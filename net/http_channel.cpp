#include "net/http_channel.h"

#include <array>

#include "core/clock.h"

namespace edge::net {

bool HttpChannel::readMore(Time deadline, const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] { connection_.wake(); });
  std::array<std::uint8_t, 16384> buffer;
  while (!stop.stop_requested()) {
    const std::size_t size = connection_.read(buffer, deadline);
    input_.append(reinterpret_cast<const char*>(buffer.data()), size);
    if (size > 0) return true;
    if (currentTime() >= deadline) break;
  }
  return false;
}

bool HttpChannel::advance(HttpParser& parser, Time deadline, const std::stop_token& stop) {
  const std::size_t waiting = input_.size();
  parser.parse(input_);
  if (input_.size() < waiting) return true;
  try {
    if (currentTime() >= deadline || !readMore(deadline, stop)) return false;
  } catch (const TcpError& error) {
    if (error.what() == std::string_view("connection closed by peer") && parser.endInput()) {
      return true;
    }
    throw HttpError(error.what());
  }
  parser.parse(input_);
  return true;
}

bool HttpChannel::awaitInput(Time deadline, const std::stop_token& stop) {
  try {
    return !input_.empty() || readMore(deadline, stop);
  } catch (const TcpError& error) {
    throw HttpError(error.what());
  }
}

void HttpChannel::write(std::string_view bytes, Time deadline, const std::stop_token& stop) {
  try {
    connection_.write({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}, deadline,
                      stop);
  } catch (const TcpError& error) {
    throw HttpError(error.what());
  }
}

void HttpChannel::close() {
  connection_.close();
  input_.clear();
}

}  // namespace edge::net
