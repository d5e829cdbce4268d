#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/settings.h"
#include "net/tcp_address.h"

namespace edge::readers {

/// Something that a driver takes for itself when it runs, and that another may want too.
struct Claim {
  std::string reader;
  /// The key that asks for it.
  Setting key;
  /// Its whole name, for a person: "port 5084".
  std::string thing;
  /// For a port, the interface.
  std::string host;
  /// Claims with the same terms share the thing, if each has parts and none has another's. Empty
  /// for what cannot be shared.
  std::string terms;
  std::vector<std::string> parts;
  /// What to do about a clash.
  std::string remedy;

  /// For the `listen` and the `device` of a reader's table.
  static Claim ofPort(const Setting& table, const net::TcpAddress& address);
  static Claim ofSerialPort(const Setting& table);
};

/// Throws Error, at the later key, for two claims that cannot both be met.
void checkClaims(std::span<const Claim> claims);

}  // namespace edge::readers
