#pragma once

#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// What the HTTP client and the HTTP server share.
namespace edge::net {

/// An exchange failed. what() is a short phrase, such as "connection refused".
class HttpError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Header fields, in order. Names ignore case. None can break out of its line.
class HttpHeaders {
 public:
  struct Field {
    std::string name;
    std::string value;
  };

  HttpHeaders() = default;
  HttpHeaders(std::initializer_list<Field> fields);

  /// Throws Error for a name that is no token, or a value with a control character. The value may
  /// be a secret, so the message leaves it out.
  void add(std::string_view name, std::string_view value);
  /// As add(), but takes the place of any field of that name.
  void set(std::string_view name, std::string_view value);
  void remove(std::string_view name);

  /// The first of that name.
  std::optional<std::string_view> find(std::string_view name) const;

  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

 private:
  std::vector<Field> fields_;
};

/// True for what may be a method or the name of a header.
bool isHttpToken(std::string_view text);

/// Values for the Authorization header.
std::string basicAuthorization(std::string_view username, std::string_view password);
std::string bearerAuthorization(std::string_view token);

/// True if the Authorization header `given` has the scheme and the credentials of `wanted`. How
/// long it takes tells nothing of where they differ.
bool isSameAuthorization(std::string_view given, std::string_view wanted);

}  // namespace edge::net
