#include "core/time.h"

#include <absl/time/time.h>
#include <fmt/core.h>

namespace edge {
namespace {

constexpr Duration kLongestDuration = std::chrono::years(10);

absl::string_view toAbsl(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace

std::string formatTime(Time time) {
  const auto micros = time.time_since_epoch().count();
  const char* format = micros % 1000 == 0 ? "%E4Y-%m-%dT%H:%M:%E3SZ" : "%E4Y-%m-%dT%H:%M:%E6SZ";
  return absl::FormatTime(format, absl::FromUnixMicros(micros), absl::UTCTimeZone());
}

std::optional<Time> parseTime(std::string_view text) {
  static const absl::Time first = absl::FromCivil(absl::CivilYear(0), absl::UTCTimeZone());
  static const absl::Time last = absl::FromCivil(absl::CivilYear(10000), absl::UTCTimeZone());
  absl::Time parsed;
  // RFC 3339 allows a space for the T, and databases and Python write one.
  if (!absl::ParseTime(absl::RFC3339_full, toAbsl(text), &parsed, nullptr) &&
      !absl::ParseTime("%Y-%m-%d %H:%M:%E*S%Ez", toAbsl(text), &parsed, nullptr)) {
    return std::nullopt;
  }
  if (parsed < first || parsed >= last) return std::nullopt;
  return Time(Duration(absl::ToUnixMicros(parsed)));
}

std::string formatOffset(std::chrono::seconds offset) {
  const auto minutes = std::chrono::abs(std::chrono::round<std::chrono::minutes>(offset)).count();
  return fmt::format("{}{:02}:{:02}", offset.count() < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

std::string formatDuration(Duration duration) {
  return absl::FormatDuration(absl::FromChrono(duration));
}

std::optional<Duration> parseDuration(std::string_view text) {
  absl::Duration parsed;
  if (!absl::ParseDuration(toAbsl(text), &parsed)) return std::nullopt;
  if (parsed < absl::ZeroDuration() || parsed > absl::FromChrono(kLongestDuration)) {
    return std::nullopt;
  }
  return absl::ToChronoMicroseconds(parsed);
}

}  // namespace edge
