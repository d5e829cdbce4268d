#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "net/mqtt_connection.h"
#include "transport/window.h"

namespace edge::transport {

/// What one agent publishes, and where.
class Topics {
 public:
  using Publication = net::MqttConnection::Publication;

  explicit Topics(std::string_view agent_id);

  Publication of(Parcel parcel) const;
  /// `details` is one JSON object, to which `state` is added.
  Publication status(std::string_view state, std::string_view details = "{}") const;
  /// It has no details, which would be as old as the connection.
  Publication will() const { return status("down"); }

  /// The most that a topic adds to a parcel's name.
  std::size_t overhead() const;

 private:
  std::string root_;
};

}  // namespace edge::transport
