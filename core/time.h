#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace edge {

using Duration = std::chrono::microseconds;
using std::chrono_literals::operator""us;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using std::chrono_literals::operator""min;
using std::chrono_literals::operator""h;

/// The agent's one timeline. It starts at UTC, never runs backwards, and does not follow a step
/// of the wall clock: Calendar accounts for those when a time is printed.
struct Timeline {};
using Time = std::chrono::time_point<Timeline, Duration>;

/// Before and after every real time. Subtracting one from the other does not overflow.
inline constexpr Time kLongAgo{Duration::min() / 4};
inline constexpr Time kNever{Duration::max() / 4};

constexpr double toSeconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

constexpr Duration fromSeconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

/// RFC 3339 in UTC, with three decimals, or six when they are needed.
std::string formatTime(Time time);

/// RFC 3339, with `Z` or an offset, in the years 0 to 9999.
std::optional<Time> parseTime(std::string_view text);

/// "+01:00".
std::string formatOffset(std::chrono::seconds offset);

/// "250ms", "1.5s", "1h30m".
std::string formatDuration(Duration duration);

/// The forms that formatDuration gives, from zero to ten years.
std::optional<Duration> parseDuration(std::string_view text);

}  // namespace edge
