#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/message.h"
#include "core/settings.h"

namespace edge::transport {

/// Which messages are one uplink's own.
class Selection {
 public:
  /// Reads `kinds` and `rules`, for an uplink that can carry these types. Throws Error.
  Selection(const Setting& table, std::vector<Message::Type> carried);

  /// Throws Error if `rules` names something else than these.
  void checkNames(std::span<const std::string> known) const;

  bool takes(const Message& message) const;
  bool takesEverything() const;

 private:
  Setting rules_;
  std::vector<Message::Type> types_;
  /// Empty for all.
  std::vector<std::string> names_;
};

}  // namespace edge::transport
