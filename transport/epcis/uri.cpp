#include "transport/epcis/uri.h"

#include <arpa/inet.h>

#include <algorithm>
#include <string>

namespace edge::epcis {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;

bool isLetter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool isHexDigit(char letter) {
  return isDigit(letter) || (isLetter(letter) && (letter | 0x20) <= 'f');
}

/// True for letters, digits, `%XX`, the marks that any part of a URI may hold, and `extra`.
bool holdsOnly(std::string_view text, std::string_view extra) {
  constexpr std::string_view kMarks = "-._~!$&'()*+,;=";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (isLetter(letter) || isDigit(letter)) continue;
    if (letter == '%') {
      if (i + 2 >= text.size() || !isHexDigit(text[i + 1]) || !isHexDigit(text[i + 2]))
        return false;
    } else if (kMarks.find(letter) == kNotFound && extra.find(letter) == kNotFound) {
      return false;
    }
  }
  return true;
}

bool isAuthority(std::string_view text) {
  if (const std::size_t at = text.find('@'); at != kNotFound) {
    if (!holdsOnly(text.substr(0, at), ":")) return false;
    text.remove_prefix(at + 1);
  }
  if (const std::size_t colon = text.rfind(':'); colon != kNotFound && !text.ends_with(']')) {
    if (!std::ranges::all_of(text.substr(colon + 1), isDigit)) return false;
    text = text.substr(0, colon);
  }
  if (!text.starts_with('[') || !text.ends_with(']')) return holdsOnly(text, "");
  const std::string host(text.substr(1, text.size() - 2));
  in6_addr address{};
  return holdsOnly(host, ":") && inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

}  // namespace

bool isUri(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == kNotFound || colon + 1 == text.size() || !isLetter(text.front())) return false;
  const bool has_scheme = std::ranges::all_of(text.substr(0, colon), [](char letter) {
    return isLetter(letter) || isDigit(letter) || letter == '+' || letter == '-' || letter == '.';
  });
  if (!has_scheme) return false;
  text.remove_prefix(colon + 1);
  if (text.starts_with("//")) {
    const std::size_t end = std::min(text.find_first_of("/?#", 2), text.size());
    if (!isAuthority(text.substr(2, end - 2))) return false;
    text.remove_prefix(end);
  }
  const std::size_t hash = text.find('#');
  return holdsOnly(text.substr(0, hash), ":@/?") &&
         (hash == kNotFound || holdsOnly(text.substr(hash + 1), ":@/?"));
}

}  // namespace edge::epcis
