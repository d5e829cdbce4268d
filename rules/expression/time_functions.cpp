#include "rules/expression/function.h"

namespace edge::rules {
namespace {

using std::chrono::days;

/// What the site's clock showed, counted as if it were UTC.
Duration localReading(const Call& call) {
  const Calendar& calendar = call.frame.calendar;
  return calendar.toUtc(call[0].time()).time_since_epoch() + calendar.utcOffset(call[0].time());
}

Duration sinceMidnight(const Call& call) {
  const Duration reading = localReading(call);
  return reading - std::chrono::floor<days>(reading);
}

Value weekday(const Call& call) {
  const std::chrono::sys_days day(std::chrono::floor<days>(localReading(call)));
  return Value::ofInteger(std::chrono::weekday(day).iso_encoding());
}

Value localDate(const Call& call) {
  const std::string text = formatTime(Time(localReading(call)));
  return Value::ofText(text.substr(0, text.find('T')));
}

}  // namespace

std::vector<Function> timeFunctions() {
  using namespace type;
  using C = const Call&;
  return {
      {"TIME_OF_DAY", kDuration, {kTime}, [](C c) { return Value::ofDuration(sinceMidnight(c)); }},
      {"HOUR", kInteger, {kTime}, [](C c) { return Value::ofInteger(sinceMidnight(c) / 1h); }},
      {"MINUTE",
       kInteger,
       {kTime},
       [](C c) { return Value::ofInteger(sinceMidnight(c) % 1h / 1min); }},
      {"WEEKDAY", kInteger, {kTime}, weekday},
      {"DATE", kText, {kTime}, localDate},
      {"SECONDS",
       kReal,
       {kDuration},
       [](C c) { return Value::ofReal(toSeconds(c[0].duration())); }},
  };
}

}  // namespace edge::rules
