#include "transport/capture/repository.h"

#include <fmt/core.h>

#include "core/clock.h"
#include "core/text.h"

namespace edge::transport::capture {
namespace {

constexpr std::string_view kCapturePath = "/capture";

std::string_view pathIn(std::string_view target) { return target.substr(0, target.find('?')); }

}  // namespace

Repository::Repository(const Setting& table)
    : capture_(table["url"].parsedBy(net::HttpUrl::parse)),
      query_(capture_.target.substr(pathIn(capture_.target).size())),
      password_(net::Secret::from(table, "password")),
      token_(net::Secret::from(table, "token")),
      tls_(net::TlsSettings::forClient(table, capture_.tls, "a url that starts with https://")),
      client_(tls_.value_or(net::TlsSettings{})) {
  std::string& path = capture_.target;
  path.erase(pathIn(path).find_last_not_of('/') + 1);
  if (!lowerCase(path).ends_with(kCapturePath)) path += kCapturePath;
  if (const Setting given = table["timeout"]) timeout_ = given.duration(100ms, 1h);

  const Setting username = table["username"];
  if (username) username_ = username.text();
  if (username_.find(':') != std::string::npos) username.fail("must not hold a colon");
  if (username && token_) username.fail("cannot be used together with a token");
  if (username && !password_) username.fail("needs a password_file or a password_env");
  for (const char* key : {"password_file", "password_env"}) {
    if (table[key] && !username) table[key].fail("needs a username");
  }
}

std::string Repository::url() const { return capture_.text(); }

void Repository::checkCredentials() const {
  commonHeaders();
  if (tls_) tls_->checkFiles();
}

Response Repository::discover(const std::stop_token& stop) {
  // A new connection reads the certificates anew.
  client_.close();
  return send({"OPTIONS", urlOf(capture_.target), commonHeaders()}, stop);
}

Response Repository::post(const Batch& batch, const std::stop_token& stop) {
  net::HttpHeaders headers = commonHeaders();
  headers.add("Content-Type", "application/json");
  headers.add("GS1-EPCIS-Version", "2.0.0");
  headers.add("GS1-CBV-Version", "2.0.0");
  headers.add("GS1-Capture-Error-Behaviour", "rollback");
  if (!batch.extensions.empty()) headers.add("GS1-Extensions", batch.extensions);
  return send({"POST", urlOf(capture_.target), std::move(headers), batch.document}, stop);
}

Response Repository::get(const net::HttpUrl& url, const std::stop_token& stop) {
  return send({"GET", url, commonHeaders()}, stop);
}

std::optional<net::HttpUrl> Repository::jobOf(const Response& accepted) const {
  std::string id = net::percentEncode(jobIdIn(accepted));
  const std::string_view location = accepted.headers.find("Location").value_or("");
  if (!location.empty()) {
    const net::HttpUrl told = capture_.resolve(location);
    const std::string_view path = pathIn(told.target);
    if (told.hasOriginOf(capture_) && path.starts_with(capture_.target + "/")) {
      return path == told.target ? urlOf(path) : told;
    }
    // A server behind a proxy gives its inner address, and some leave out their own base path.
    id = path.substr(path.rfind('/') + 1);
  }
  if (id.empty()) return std::nullopt;
  return urlOf(fmt::format("{}/{}", capture_.target, id));
}

Response Repository::lookUp(const std::string& event_id, const std::stop_token& stop) {
  const std::string base = capture_.target.substr(0, capture_.target.size() - kCapturePath.size());
  const net::HttpUrl event = urlOf(fmt::format("{}/events/{}", base, net::percentEncode(event_id)));
  return get(event, stop);
}

net::HttpUrl Repository::urlOf(std::string_view path) const {
  return {capture_.tls, capture_.address, std::string(path) + query_};
}

net::HttpHeaders Repository::commonHeaders() const {
  net::HttpHeaders headers{{"Accept", "application/json, application/problem+json"}};
  if (password_)
    headers.add("Authorization", net::basicAuthorization(username_, password_->read()));
  if (token_) headers.add("Authorization", net::bearerAuthorization(token_->read()));
  return headers;
}

Response Repository::send(const net::HttpClient::Request& request, const std::stop_token& stop) {
  return client_.send(request, currentTime() + timeout_, stop);
}

}  // namespace edge::transport::capture
