#pragma once

#include <array>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/settings.h"
#include "net/http_client.h"
#include "net/secret.h"
#include "transport/capture/answers.h"
#include "transport/capture/batcher.h"

namespace edge::transport::capture {

/// The requests of EPCIS 2.0's REST binding that capture needs, with the login that goes with them.
/// Each throws when it gets no response. For one thread.
class Repository {
 public:
  static constexpr std::array<std::string_view, 7> kKeys{
      "url", "timeout", "username", "password_file", "password_env", "token_file", "token_env"};

  /// Reads kKeys and TlsSettings::kClientKeys. Throws Error; does no I/O.
  explicit Repository(const Setting& table);

  /// Of the capture interface, without the query, which may hold a key.
  std::string url() const;
  /// Throws Error if a secret or a file for TLS cannot be read.
  void checkCredentials() const;

  Response discover(const std::stop_token& stop);
  Response post(const Batch& batch, const std::stop_token& stop);
  Response get(const net::HttpUrl& url, const std::stop_token& stop);

  /// Where to ask about the job that a POST began. It is never another host, port or scheme.
  std::optional<net::HttpUrl> jobOf(const Response& accepted) const;

  Response lookUp(const std::string& event_id, const std::stop_token& stop);

 private:
  net::HttpUrl urlOf(std::string_view path) const;
  net::HttpHeaders commonHeaders() const;
  Response send(const net::HttpClient::Request& request, const std::stop_token& stop);

  /// Its target ends with the path of the capture interface.
  net::HttpUrl capture_;
  /// "" or `?...`, for every request.
  std::string query_;
  Duration timeout_ = 30s;
  std::string username_;
  std::optional<net::Secret> password_;
  std::optional<net::Secret> token_;
  std::optional<net::TlsSettings> tls_;
  net::HttpClient client_;
};

}  // namespace edge::transport::capture
