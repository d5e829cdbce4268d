#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "net/tcp_address.h"

namespace edge::readers::link {

/// The one `Port` that listens on `address`, made from it and `arguments` if nobody holds one.
/// Drivers know nothing of each other, and a port belongs to the whole process. Port 0 asks for a
/// free one, and is never shared.
template <typename Port, typename... Arguments>
std::shared_ptr<Port> sharedPort(const net::TcpAddress& address, const Arguments&... arguments) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<Port>> ports;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<Port>& known = ports[address.text()];
  std::shared_ptr<Port> port = address.port == 0 ? nullptr : known.lock();
  if (!port) known = port = std::make_shared<Port>(address, arguments...);
  return port;
}

}  // namespace edge::readers::link
