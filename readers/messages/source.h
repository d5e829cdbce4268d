#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/settings.h"
#include "readers/claim.h"
#include "readers/messages/session.h"

namespace edge::readers::messages {

/// One way for payloads to arrive.
class Source {
 public:
  /// The longest that serve() goes without calling `deliver`.
  static constexpr Duration kTick = 250ms;

  /// Hands what the session has gathered to the pipeline, waiting while that is behind.
  using Deliver = std::function<void()>;

  virtual ~Source() = default;

  /// Connects or listens, and feeds `session` until stopped. Throws std::runtime_error with the
  /// reason when it fails; the caller then tries again.
  virtual void serve(Session& session, const Deliver& deliver, const std::stop_token& stop) = 0;

  /// As in Driver.
  virtual std::vector<Claim> claims() const { return {}; }
  virtual void beGuest() {}

  /// For a person: "mqtt://broker:1883".
  virtual std::string where() const = 0;
};

}  // namespace edge::readers::messages
