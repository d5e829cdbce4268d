#include "edge-agent/api/client.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cstdlib>

#include "core/clock.h"
#include "core/source_file.h"
#include "edge-agent/config/site.h"

namespace edge::api {
namespace {

constexpr Duration kAnswerTime = 30s;
/// The agent sends something every 15 s.
constexpr Duration kLongestSilence = 1min;
constexpr std::size_t kLongestEventLine = std::size_t{64} << 20;

/// "" if the user gave none.
std::string tokenOfUser(const Target& target) {
  if (!target.token_file.empty()) return loadSource(target.token_file)->text;
  const char* variable = std::getenv("EDGE_AGENT_TOKEN");
  return variable != nullptr ? variable : "";
}

/// The agent sends one line of data for each event.
class EventSplitter {
 public:
  void take(std::string_view bytes, const auto& on_event) {
    pending_ += bytes;
    std::string_view rest = pending_;
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;) {
      const std::string_view line = rest.substr(0, end);
      if (line.starts_with(kName)) name_ = line.substr(kName.size());
      if (line.starts_with(kData)) on_event(name_, line.substr(kData.size()));
      if (line.empty()) name_.clear();
      rest.remove_prefix(end + 1);
    }
    pending_.erase(0, pending_.size() - rest.size());
    if (pending_.size() > kLongestEventLine) throw net::HttpError("a line is too long");
  }

 private:
  static constexpr std::string_view kName = "event: ";
  static constexpr std::string_view kData = "data: ";

  std::string pending_;
  std::string name_;
};

}  // namespace

void Target::declare(Command& command) {
  command.add("AGENT", agent, "Its site file, or its address as in http://127.0.0.1:8080");
  command.add("--token-file", token_file, "Instead of $EDGE_AGENT_TOKEN or the site's token");
  command.add("--ca-file", ca_file, "The agent's certificate, or the authority that signed it");
  command.add("--cert-file", cert_file, "Your own certificate, if the agent asks for one");
  command.add("--key-file", key_file, "Its key");
}

Client::Client(const Target& target)
    : tls_{target.ca_file, target.cert_file, target.key_file}, token_(tokenOfUser(target)) {
  if (target.agent.find("://") != std::string::npos) {
    url_ = net::HttpUrl::parse(target.agent);
  } else {
    aimAtSite(target);
  }
  absl::StripAsciiWhitespace(&token_);
  if (url_.tls) tls_.checkFiles();
}

void Client::aimAtSite(const Target& target) {
  const Site site = Site::load(target.agent);
  if (!site.http)
    throw Error(fmt::format("{} has no [http], so its agent cannot be asked", target.agent));
  const HttpSettings& http = *site.http;
  if (http.listen.port == 0) throw Error("the site's port is 0, so give the address from the log");
  url_ = {.tls = http.tls.has_value(), .address = http.listen};
  if (http.listen.host == "0.0.0.0") url_.address.host = "127.0.0.1";
  if (http.listen.host == "::") url_.address.host = "::1";
  if (http.tls && tls_.ca_file.empty()) tls_.ca_file = http.tls->cert_file;
  if (!http.hosts.empty()) tls_.server_name = http.hosts.front();
  const auto& weakest_token = http.read_token ? http.read_token : http.admin_token;
  if (token_.empty() && http.readingNeedsToken() && weakest_token) token_ = weakest_token->read();
}

net::HttpClient::Request Client::requestFor(const std::string& path) const {
  net::HttpClient::Request request{.url = url_};
  request.url.target.erase(request.url.target.find_last_not_of('/') + 1);
  request.url.target += path;
  if (!token_.empty()) request.headers.add("Authorization", net::bearerAuthorization(token_));
  return request;
}

void Client::failWith(int status, const std::string& body) const {
  const Json answer = Json::parse(body, nullptr, false);
  if (!answer.contains("error") || !answer["error"].is_string()) {
    throw Error(
        fmt::format("{} answers with HTTP {}, and not as an agent does", url_.text(), status));
  }
  if (status == 401 && token_.empty()) {
    throw Error(
        fmt::format("{} needs a token: give --token-file or set EDGE_AGENT_TOKEN", url_.text()));
  }
  throw Error(printable(answer["error"].get<std::string>()));
}

Json Client::get(const std::string& path, const std::stop_token& stop) {
  try {
    const auto response =
        net::HttpClient(tls_).send(requestFor(path), currentTime() + kAnswerTime, stop);
    Json answer = Json::parse(response.body, nullptr, false);
    if (response.status != 200 || !answer.is_object()) failWith(response.status, response.body);
    return answer;
  } catch (const net::HttpError& error) {
    throw Error(fmt::format("cannot reach an agent at {}: {}", url_.text(), error.what()));
  }
}

void Client::follow(const std::string& path,
                    const std::function<void(std::string_view, std::string_view)>& on_event,
                    const std::function<void()>& on_pause, const std::stop_token& stop) {
  const char* failure = "cannot reach an agent";
  try {
    net::HttpClient client(tls_);
    const auto response = client.open(requestFor(path), currentTime() + kAnswerTime, stop);
    if (response.status != 200 || response.headers.find("Content-Type") != "text/event-stream") {
      failWith(response.status, client.readBody(currentTime() + kAnswerTime, stop).value_or(""));
    }
    failure = "lost the agent";
    for (EventSplitter splitter; !stop.stop_requested(); on_pause()) {
      const auto bytes = client.readBody(currentTime() + kLongestSilence, stop);
      if (!bytes || bytes->empty()) throw net::HttpError(bytes ? "it is silent" : "it closed");
      splitter.take(*bytes, on_event);
    }
  } catch (const net::HttpError& error) {
    if (stop.stop_requested()) return;
    throw Error(fmt::format("{} at {}: {}", failure, url_.text(), error.what()));
  }
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_c1_control = shown.ends_with('\xC2') && byte >= 0x80 && byte < 0xA0;
    if (is_c1_control) shown.pop_back();
    shown += byte < ' ' || byte == 0x7F || is_c1_control ? '?' : letter;
  }
  return shown;
}

}  // namespace edge::api
