#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/settings.h"
#include "net/mqtt_connection.h"
#include "transport/window.h"

namespace edge::transport {

/// For a `topic_prefix`, which may be absent. Throws Error.
std::string readTopicPrefix(const Setting& setting);

/// What one agent publishes, and where.
class Topics {
 public:
  using Publication = net::MqttConnection::Publication;

  static constexpr std::string_view kUsualPrefix = "edge";

  /// All are under `prefix/agent_id/`.
  explicit Topics(std::string_view agent_id, std::string_view prefix = kUsualPrefix);

  Publication of(Parcel parcel) const;
  /// `details` is one JSON object, to which `state` is added.
  Publication status(std::string_view state, std::string_view details = "{}") const;
  /// It has no details, which would be as old as the connection.
  Publication will() const { return status("down"); }

  /// The filter for commands to any table.
  std::string tables() const { return root_ + "table/+"; }
  /// The table that a topic names, if it is one of tables().
  std::optional<std::string> tableIn(std::string_view topic) const;

  /// The most that a topic adds to a parcel's name.
  std::size_t overhead() const;

 private:
  std::string root_;
};

}  // namespace edge::transport
