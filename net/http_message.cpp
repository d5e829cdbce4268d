#include "net/http_message.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "net/secret.h"

namespace edge::net {

HttpHeaders::HttpHeaders(std::initializer_list<Field> fields) {
  for (const Field& field : fields) add(field.name, field.value);
}

void HttpHeaders::add(std::string_view name, std::string_view value) {
  if (!isHttpToken(name)) throw Error(fmt::format("{} is not the name of a header", quote(name)));
  const auto is_control = [](unsigned char byte) {
    return byte != '\t' && absl::ascii_iscntrl(byte);
  };
  if (std::ranges::any_of(value, is_control)) {
    throw Error(fmt::format("the header {} cannot hold a line break or a control character", name));
  }
  fields_.push_back({std::string(name), std::string(value)});
}

void HttpHeaders::set(std::string_view name, std::string_view value) {
  remove(name);
  add(name, value);
}

void HttpHeaders::remove(std::string_view name) {
  std::erase_if(fields_, [&](const Field& field) { return equalsIgnoringCase(field.name, name); });
}

std::optional<std::string_view> HttpHeaders::find(std::string_view name) const {
  for (const Field& field : fields_) {
    if (equalsIgnoringCase(field.name, name)) return field.value;
  }
  return {};
}

bool isHttpToken(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char character) {
    return absl::ascii_isalnum(static_cast<unsigned char>(character)) ||
           std::string_view("!#$%&'*+-.^_`|~").find(character) != std::string_view::npos;
  });
}

std::string basicAuthorization(std::string_view username, std::string_view password) {
  return "Basic " + absl::Base64Escape(fmt::format("{}:{}", username, password));
}

std::string bearerAuthorization(std::string_view token) { return fmt::format("Bearer {}", token); }

bool isSameAuthorization(std::string_view given, std::string_view wanted) {
  const std::size_t scheme = wanted.find(' ') + 1;
  return given.size() >= scheme &&
         equalsIgnoringCase(given.substr(0, scheme), wanted.substr(0, scheme)) &&
         equalsInConstantTime(given.substr(scheme), wanted.substr(scheme));
}

}  // namespace edge::net
