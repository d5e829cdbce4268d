#include "edge-agent/csv/times.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/epc/identifier.h"
#include "core/text.h"
#include "edge-agent/csv/ambiguity.h"
#include "edge-agent/csv/numbers.h"

namespace edge::csv {
namespace {

constexpr std::size_t kLongestTime = 64;
constexpr std::string_view kDecimalDigits = "0123456789";
constexpr std::string_view kFormatAdvice =
    "use the original file, or format the column as yyyy-mm-dd hh:mm:ss.000 before saving";

/// The time at which a clock in UTC shows `text`, unless that has an offset.
std::optional<Time> parseAs(std::string_view format, std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime({format.data(), format.size()}, {text.data(), text.size()}, &time, nullptr))
    return std::nullopt;
  // It takes "infinite-future" in any format, and years of any length.
  const auto year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  if (year < 1000 || year > 9999) return std::nullopt;
  return Time(Duration(absl::ToUnixMicros(time)));
}

/// Seconds, milliseconds, microseconds and nanoseconds since 1970 differ in their number of digits,
/// for the years 2001 to 2286.
std::optional<Time> parseCount(std::string_view field, const TimeRules& rules) {
  const std::string_view whole = field.substr(0, field.find_first_of(".,"));
  const std::string_view decimals = field.substr(std::min(whole.size() + 1, field.size()));
  if (whole.empty() || !epc::isDigits(whole) || !epc::isDigits(decimals)) return std::nullopt;
  if (whole.size() >= 10 && whole.size() <= 19 && whole.size() % 3 == 1) {
    std::string digits = std::string(whole).append(decimals);
    digits.resize(16, '0');
    std::int64_t micros = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), micros);
    return Time(Duration(micros));
  }
  if (whole.size() >= 10) return std::nullopt;
  if (rules.start) return *rules.start + fromSeconds(parseNumber(field).number());
  throw Ambiguity(fmt::format(
      "{} is too small to count from 1970; if it is a spreadsheet's day number, {}{}", quote(field),
      kFormatAdvice, rules.has_options ? "; if it counts seconds, give --start TIME" : ""));
}

/// 1.747162820246058e+09 with its mark moved, as NumPy writes every number. Nothing when it has
/// fewer digits than a time in milliseconds, as a spreadsheet has then rounded it.
std::optional<std::string> withoutExponent(std::string_view field) {
  constexpr std::size_t kFewestDigits = 13;
  const std::size_t letter = field.find_first_of("eE");
  if (letter == std::string_view::npos || letter <= kFewestDigits || field.size() - 4 != letter ||
      field[letter + 1] != '+' || (field[1] != '.' && field[1] != ',') ||
      !epc::isDigits(field.substr(letter + 2))) {
    return std::nullopt;
  }
  const std::size_t whole = std::stoul(std::string(field.substr(letter + 2))) + 1;
  std::string digits = std::string(field.substr(0, letter)).erase(1, 1);
  digits.resize(std::max(digits.size(), whole + 1), '0');
  return digits.insert(whole, ".");
}

/// A date, and what follows it: the time of day and the zone.
std::pair<std::string_view, std::string_view> splitAtClock(std::string_view field) {
  const std::size_t colon = field.find(':');
  if (colon == std::string_view::npos || colon == 0) return {field, {}};
  const std::size_t before = field.find_last_not_of(kDecimalDigits, colon - 1);
  if (before == std::string_view::npos) return {{}, field};
  return {field.substr(0, field.find_last_not_of(" ,Tt_", before) + 1), field.substr(before + 1)};
}

/// Both readings of a date whose day and month are numbers before its year.
struct EitherDate {
  std::optional<Time> day_first;
  std::optional<Time> month_first;
};

EitherDate parseEitherWay(std::string_view date) {
  const std::size_t first = date.find_first_not_of(kDecimalDigits);
  if (first == 0 || first > 2 || date.size() > 10) return {};
  const char mark = date[first];
  if (mark != '/' && mark != '-' && mark != '.') return {};
  const bool has_short_year = date.size() - date.rfind(mark) == 3;
  // 26-03-02 may as well begin with its year.
  if (has_short_year && mark == '-') return {};
  const char* year = has_short_year ? "%y" : "%Y";
  EitherDate either{parseAs(fmt::format("%d{0}%m{0}{1}", mark, year), date)};
  // No country writes the month first with dots.
  if (mark != '.') either.month_first = parseAs(fmt::format("%m{0}%d{0}{1}", mark, year), date);
  return either;
}

std::optional<Time> parseDate(std::string_view date, const TimeRules& rules,
                              const std::function<DateOrder()>& order_of_column) {
  const EitherDate either = parseEitherWay(date);
  if (!either.day_first && !either.month_first) {
    for (const char* format : {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d-%b-%y", "%d-%b-%Y",
                               "%d %b %Y", "%b %d, %Y", "%b %d %Y"}) {
      if (const auto midnight = parseAs(format, date)) return midnight;
    }
    return std::nullopt;
  }
  if (either.day_first == either.month_first || date.find('.') != std::string_view::npos) {
    return either.day_first;
  }
  const DateOrder order = rules.order != DateOrder::kUnknown ? rules.order : order_of_column();
  if (order == DateOrder::kUnknown) {
    throw Ambiguity(fmt::format(
        "{} could have the day or the month first, and its column does not show which; {}",
        quote(date),
        rules.has_options ? "give --dates day-first or --dates month-first"
                          : "write dates as 2026-03-02"));
  }
  const auto midnight = order == DateOrder::kDayFirst ? either.day_first : either.month_first;
  if (midnight) return midnight;
  throw Ambiguity(fmt::format("{} does not have the {} first; check --dates", quote(date),
                              order == DateOrder::kDayFirst ? "day" : "month"));
}

struct ClockReading {
  /// Less the offset, when it has one.
  Duration after_midnight{};
  bool has_seconds = false;
  bool has_zone = false;
};

std::optional<ClockReading> parseClock(std::string_view text) {
  if (text.empty()) return ClockReading{};
  const std::size_t end = std::min(text.find_first_not_of("0123456789:.,"), text.size());
  std::string digits(text.substr(0, end));
  std::ranges::replace(digits, ',', '.');
  ClockReading clock{.has_seconds = std::ranges::count(digits, ':') == 2};
  std::string words = lowerCase(text.substr(end));
  // Newer systems put a narrow no-break space before AM.
  if (words.starts_with("\u202F")) words.erase(0, 3);
  std::erase(words, ' ');
  const bool is_afternoon = words.starts_with("pm");
  const bool has_half = is_afternoon || words.starts_with("am");
  if (has_half) words.erase(0, 2);
  if (words.starts_with("utc") || words.starts_with("gmt")) {
    words = words.size() == 3 ? "z" : words.substr(3);
  }
  clock.has_zone = !words.empty();
  const auto shown = parseAs(clock.has_seconds ? "%H:%M:%E*S" : "%H:%M", digits);
  const auto midnight = clock.has_zone ? parseAs("%Ez", words) : Time();
  if (!shown || !midnight) return std::nullopt;
  clock.after_midnight = shown->time_since_epoch();
  if (has_half) {
    if (clock.after_midnight >= 13h) return std::nullopt;
    clock.after_midnight = clock.after_midnight % 12h + (is_afternoon ? 12h : 0h);
  }
  clock.after_midnight += midnight->time_since_epoch();
  return clock;
}

std::string formatOffset(std::chrono::seconds offset) {
  const auto minutes = std::chrono::abs(offset) / 1min;
  return fmt::format("{}{:02}:{:02}", offset < 0s ? '-' : '+', minutes / 60, minutes % 60);
}

/// When the local clock showed what a clock in UTC shows at `shown`.
Time fromLocal(Time shown, std::string_view field, const TimeRules& rules) {
  const auto before = rules.calendar.utcOffset(shown - 24h);
  const auto after = rules.calendar.utcOffset(shown + 24h);
  if (before == after) return shown - before;
  const bool fits_before = rules.calendar.utcOffset(shown - before) == before;
  const bool fits_after = rules.calendar.utcOffset(shown - after) == after;
  if (fits_before != fits_after) return shown - (fits_before ? before : after);
  throw Ambiguity(fmt::format(
      "{} {}; add {} or {} to such times{}", quote(field),
      fits_before ? "came twice in this time zone, as the clocks went back"
                  : "never came in this time zone, as the clocks went forward",
      formatOffset(before), formatOffset(after),
      rules.has_options ? ", or give --time-zone with the offset that the whole file has" : ""));
}

}  // namespace

Moment parseMoment(std::string_view field, const TimeRules& rules,
                   const std::function<DateOrder()>& order_of_column) {
  if (field.size() <= kLongestTime) {
    if (const auto time = parseCount(field, rules)) return {*time};
    // Most files have this form, and one call reads it.
    if (const auto time = parseAs("%Y-%m-%dT%H:%M:%E*S%Ez", field)) return {*time};
    if (const auto time = parseCount(withoutExponent(field).value_or(""), rules)) return {*time};
    refuseRounded(field);
    const auto [date, rest] = splitAtClock(field);
    if (date.empty()) {
      throw Ambiguity(fmt::format("{} has no date, as when a spreadsheet has cut a time short; {}",
                                  quote(field), kFormatAdvice));
    }
    const auto clock = parseClock(rest);
    if (const auto midnight = clock ? parseDate(date, rules, order_of_column) : std::nullopt) {
      const Time shown = *midnight + clock->after_midnight;
      return {clock->has_zone ? shown : fromLocal(shown, field, rules), clock->has_seconds};
    }
  }
  throw Error(fmt::format("{} is not a time, such as 2026-03-02 08:15:01.250", quote(field)));
}

DateOrder orderShownBy(std::string_view field) {
  const EitherDate either = parseEitherWay(splitAtClock(field).first);
  if (either.day_first.has_value() == either.month_first.has_value()) return DateOrder::kUnknown;
  return either.day_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

bool isTimeOfDay(std::string_view field) { return splitAtClock(field).first.empty(); }

}  // namespace edge::csv
