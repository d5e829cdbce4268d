#include "edge-agent/api/route.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <charconv>

#include "core/clock.h"
#include "core/error.h"

namespace edge::api {

const std::string& Request::part(std::string_view name) const {
  return parts_.at(std::string(name));
}

std::optional<std::string> Request::text(std::string_view name) const {
  const auto found = http_.query.find(name);
  if (found == http_.query.end()) return std::nullopt;
  return found->second;
}

std::size_t Request::count(std::string_view name, std::size_t otherwise, std::size_t most) const {
  const auto given = text(name);
  if (!given) return otherwise;
  std::size_t number = 0;
  const char* end = given->data() + given->size();
  const auto [stop, fault] = std::from_chars(given->data(), end, number);
  if (fault != std::errc() || stop != end || number > most) {
    throw Refusal(400, fmt::format("{}: must be a whole number from 0 to {}", name, most));
  }
  return number;
}

std::optional<Time> Request::time(std::string_view name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  return timeOrAgo(name, *given);
}

Time timeOrAgo(std::string_view name, std::string_view text) {
  if (const auto time = parseTime(text)) return *time;
  if (const auto ago = parseDuration(text)) return currentTime() + wallClockAhead() - *ago;
  throw Refusal(400, fmt::format("{}: {} is neither a time such as 2026-03-02T08:15:00Z nor a "
                                 "duration ago such as 15m",
                                 name, quote(text)));
}

net::HttpResponse jsonResponse(const Json& body, int status) {
  return {.status = status,
          .headers = {{"Content-Type", "application/json"}},
          .body = dumpJson(body) + '\n'};
}

}  // namespace edge::api
