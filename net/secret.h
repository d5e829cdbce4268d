#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/settings.h"

namespace edge::net {

/// Where a password or a token is kept. It holds the place, never the value, and no message of its
/// own shows either the value or the name of its variable.
class Secret {
 public:
  /// The longest that MQTT can carry, and far more than any header holds.
  static constexpr std::size_t kLongest = 65'535;

  /// Reads the keys `NAME_file` and `NAME_env`; nothing if there is neither. Throws Error; no I/O.
  static std::optional<Secret> from(const Setting& table, std::string_view name);

  /// Read anew at each call, so that a changed file needs no restart. A file's last line break is
  /// not part of it. Throws Error if it cannot be read, is empty or is too long.
  std::string read() const;

  /// Takes the same time wherever `offered` differs. Throws as read() does.
  bool matches(std::string_view offered) const;

 private:
  std::string name_;
  std::filesystem::path file_;
  std::string variable_;
};

/// Compares in a time that tells nothing of either text but its rough length.
bool equalsInConstantTime(std::string_view left, std::string_view right);

}  // namespace edge::net
