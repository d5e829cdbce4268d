#include "readers/messages/webhook_port.h"

#include <fmt/core.h>

#include <utility>

#include "core/error.h"
#include "readers/link/shared_port.h"
#include "readers/messages/document.h"

namespace edge::readers::messages {
namespace {

net::HttpResponse notReady() { return net::HttpResponse::text(503, "not ready; try again"); }

}  // namespace

std::string WebhookPort::filesOf(const std::optional<net::TlsSettings>& tls) {
  if (!tls) return "";
  return fmt::format("{}\n{}\n{}", tls->cert_file.string(), tls->key_file.string(),
                     tls->ca_file.string());
}

std::string_view WebhookPort::withoutLastSlash(std::string_view path) {
  return path.substr(0, path.size() - (path.ends_with('/') ? 1 : 0));
}

std::shared_ptr<WebhookPort> WebhookPort::open(const net::TcpAddress& address,
                                               const std::optional<net::TlsSettings>& tls) {
  std::shared_ptr<WebhookPort> port;
  try {
    port = link::sharedPort<WebhookPort>(address, tls);
  } catch (const net::HttpError& error) {
    throw Error(fmt::format("cannot listen on {}: {}", address.text(), error.what()));
  }
  if (port->tls_files_ != filesOf(tls)) {
    throw Error(
        fmt::format("another reader listens on {} with other files for TLS", address.text()));
  }
  return port;
}

WebhookPort::WebhookPort(const net::TcpAddress& address, const std::optional<net::TlsSettings>& tls)
    : tls_files_(filesOf(tls)),
      server_({.address = address,
               .tls = tls,
               .most_body_bytes = kMostBytes,
               .screen = [this](const net::HttpRequest& request) { return screen(request); },
               .on_refusal = [this](const net::HttpRequest& request, int status,
                                    std::string_view why) { noteRefusal(request, status, why); }},
              [this](const net::HttpRequest& request) {
                const auto route = find(request.path);
                return route ? route->take(request) : notReady();
              }) {}

void WebhookPort::add(const std::string& path, std::shared_ptr<Route> route) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Route>& slot = routes_[std::string(withoutLastSlash(path))];
  if (slot) throw Error(fmt::format("another reader has the path {} on this address", quote(path)));
  slot = std::move(route);
}

void WebhookPort::remove(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  routes_[std::string(withoutLastSlash(path))] = nullptr;
}

std::shared_ptr<WebhookPort::Route> WebhookPort::find(std::string_view path) {
  const std::scoped_lock lock(mutex_);
  const auto found = routes_.find(withoutLastSlash(path));
  return found == routes_.end() ? nullptr : found->second;
}

std::optional<net::HttpResponse> WebhookPort::screen(const net::HttpRequest& request) {
  if (const auto route = find(request.path)) return route->screen(request);
  {
    const std::scoped_lock lock(mutex_);
    if (routes_.empty() || routes_.contains(withoutLastSlash(request.path))) return notReady();
  }
  noteRefusal(request, 404, fmt::format("no reader has the path {}", quote(request.path)));
  return net::HttpResponse::text(404, "no reader has this path");
}

void WebhookPort::noteRefusal(const net::HttpRequest& request, int status, std::string_view why) {
  std::shared_ptr<Route> route = find(request.path);
  {
    // What is meant for no reader is told by any of them.
    const std::scoped_lock lock(mutex_);
    for (const auto& entry : routes_) route = route ? route : entry.second;
  }
  if (!route) return;
  route->noteRefusal(status == 413 ? "too_large" : "bad_request",
                     fmt::format("refused a request from {}: {}", request.peer.host, why));
}

}  // namespace edge::readers::messages
