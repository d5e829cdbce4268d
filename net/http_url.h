#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "net/tcp_address.h"

namespace edge::net {

/// An `http://` or `https://` address.
struct HttpUrl {
  bool tls = false;
  TcpAddress address;
  /// The path and the query, still encoded. It starts with a slash.
  std::string target = "/";

  /// Throws Error, without a location. A URL that holds a password is refused, and not quoted.
  static HttpUrl parse(std::string_view text);

  /// Where a Location or Link header leads from here. Throws Error.
  HttpUrl resolve(std::string_view reference) const;

  /// True for the same scheme, host and port: the places to which the same credentials may go.
  bool hasOriginOf(const HttpUrl& other) const;

  /// As in the Host header: without the scheme's own port.
  std::string authority() const;
  std::string text() const;
};

/// A request's target, decoded.
struct HttpTarget {
  std::string path;
  /// Of a name that is given twice, the first.
  std::map<std::string, std::string, std::less<>> query;

  /// Nothing for a target that is no path, has a broken escape or hides a NUL.
  static std::optional<HttpTarget> decode(std::string_view target);
};

/// Makes any text safe as one segment of a path, or as a name or value in a query.
std::string percentEncode(std::string_view text);

}  // namespace edge::net
