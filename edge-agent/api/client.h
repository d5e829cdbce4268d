#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/value_json.h"
#include "edge-agent/commands/command_line.h"
#include "net/http_client.h"

namespace edge::api {

/// Where a running agent is, as a command's user says it.
struct Target {
  /// Declares the argument AGENT and the options that go with it.
  void declare(Command& command);

  /// A site file or a URL.
  std::string agent;
  std::string token_file;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
};

/// Calls the API of a running agent. All its calls throw Error, with the agent's own words for a
/// refusal.
class Client {
 public:
  explicit Client(const Target& target);

  Json get(const std::string& path, const std::stop_token& stop);

  /// Hands on each server-sent event, and calls `on_pause` after each burst, until `stop` is
  /// requested. An unnamed event has the name "".
  void follow(const std::string& path,
              const std::function<void(std::string_view name, std::string_view data)>& on_event,
              const std::function<void()>& on_pause, const std::stop_token& stop);

 private:
  void aimAtSite(const Target& target);
  net::HttpClient::Request requestFor(const std::string& path) const;
  [[noreturn]] void failWith(int status, const std::string& body) const;

  net::HttpUrl url_;
  net::TlsSettings tls_;
  std::string token_;
};

/// Text from a device or a network, with nothing that a terminal would obey.
std::string printable(std::string_view text);

}  // namespace edge::api
