#include "net/http_url.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

// Boost.URL is not used because it is header-only in some supported releases and not in others.
namespace edge::net {
namespace {

constexpr std::uint16_t usualHttpPort(bool tls) { return tls ? 443 : 80; }

std::string checkedTarget(std::string_view text) {
  text = text.substr(0, text.find('#'));
  if (!std::ranges::all_of(text, absl::ascii_isgraph)) {
    throw Error("a URL cannot hold spaces or characters outside ASCII; write a space as %20");
  }
  return fmt::format("{}{}", text.starts_with('/') ? "" : "/", text);
}

std::optional<std::string> percentDecode(std::string_view text, bool plus_is_space) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += plus_is_space && text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const auto byte = fromHex(text.substr(i + 1, 2));
    if (!byte || byte->size() != 1 || byte->front() == 0) return {};
    decoded += static_cast<char>(byte->front());
    i += 2;
  }
  return decoded;
}

/// Takes what comes before `separator` off the front of `text`, and the separator too.
std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(front.size() + 1, text.size()));
  return front;
}

}  // namespace

HttpUrl HttpUrl::parse(std::string_view text) {
  const std::size_t scheme_end = text.find("://");
  const std::string scheme = lowerCase(text.substr(0, scheme_end));
  if (scheme_end == std::string_view::npos || (scheme != "http" && scheme != "https")) {
    throw Error("a URL starts with http:// or https://");
  }
  text.remove_prefix(scheme_end + 3);
  const std::string_view authority = text.substr(0, text.find_first_of("/?#"));
  if (authority.find('@') != std::string_view::npos) {
    throw Error("a URL cannot hold a user name or a password");
  }
  const bool tls = scheme == "https";
  return {tls, TcpAddress::parse(authority, usualHttpPort(tls)),
          checkedTarget(text.substr(authority.size()))};
}

HttpUrl HttpUrl::resolve(std::string_view reference) const {
  if (reference.starts_with("//")) {
    return parse(fmt::format("{}:{}", tls ? "https" : "http", reference));
  }
  const std::size_t delimiter = reference.find_first_of(":/?#");
  if (delimiter != std::string_view::npos && reference[delimiter] == ':') return parse(reference);
  if (reference.empty()) return *this;

  std::string base;
  if (!reference.starts_with('/')) base = target.substr(0, target.find('?'));
  if (!reference.starts_with('?')) base.resize(base.rfind('/') + 1);
  return {tls, address, checkedTarget(base.append(reference))};
}

bool HttpUrl::hasOriginOf(const HttpUrl& other) const {
  return tls == other.tls && address.port == other.address.port &&
         equalsIgnoringCase(address.host, other.address.host);
}

std::string HttpUrl::authority() const {
  std::string text = address.text();
  if (address.port == usualHttpPort(tls)) text.resize(text.rfind(':'));
  return text;
}

std::string HttpUrl::text() const {
  return fmt::format("{}://{}{}", tls ? "https" : "http", authority(), target);
}

std::optional<HttpTarget> HttpTarget::decode(std::string_view target) {
  auto path = percentDecode(takeUntil(target, '?'), false);
  if (!path || !path->starts_with('/')) return {};
  HttpTarget decoded{.path = std::move(*path)};
  while (!target.empty()) {
    std::string_view pair = takeUntil(target, '&');
    auto name = percentDecode(takeUntil(pair, '='), true);
    auto value = percentDecode(pair, true);
    if (!name || !value) return {};
    if (!name->empty()) decoded.query.emplace(std::move(*name), std::move(*value));
  }
  return decoded;
}

std::string percentEncode(std::string_view text) {
  std::string encoded;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool plain = absl::ascii_isalnum(byte) ||
                       std::string_view("-._~").find(character) != std::string_view::npos;
    encoded += plain ? std::string(1, character) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

}  // namespace edge::net
