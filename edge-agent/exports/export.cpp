#include "edge-agent/exports/export.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/text.h"
#include "edge-agent/csv/ambiguity.h"
#include "edge-agent/csv/numbers.h"
#include "edge-agent/csv/values.h"
#include "edge-agent/exports/layout.h"
#include "edge-agent/exports/reader_finder.h"
#include "edge-agent/exports/time_rules.h"

namespace edge::exports {
namespace {

/// So many reads, all on whole minutes, are no chance.
constexpr std::size_t kFewestSuspectReads = 10;

/// How programs and spreadsheets spell a number that they do not have.
bool meansNothing(std::string_view field) {
  if (field.empty() || field == "-") return true;
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"na", "n/a", "#n/a", "nan", "null", "none"},
      [&](std::string_view word) { return equalsIgnoringCase(field, word); });
}

template <typename Number>
Number roundedTo(double number, std::string_view field) {
  number = std::round(number);
  if (number < std::numeric_limits<Number>::min() || number > std::numeric_limits<Number>::max()) {
    throw Error(fmt::format("{} is out of range", quote(field)));
  }
  return static_cast<Number>(number);
}

std::uint16_t parseSmallCount(std::string_view field) {
  const double number = csv::parseNumber(field).number();
  if (number != std::trunc(number) || csv::markOfPossibleThousands(field) != 0)
    throw Error(fmt::format("{} is not a plain whole number", quote(field)));
  return roundedTo<std::uint16_t>(number, field);
}

/// Tools show the PC word in hex. Five digits can only be decimal.
std::uint16_t parsePcWord(std::string_view field) {
  std::string digits = lowerCase(field);
  std::erase(digits, ' ');
  if (digits.starts_with("0x")) digits.erase(0, 2);
  std::uint16_t word = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, word, digits.size() > 4 ? 10 : 16);
  if (error == std::errc() && end == last) return word;
  throw Error(fmt::format("{} is not four hex digits", quote(field)));
}

/// RFID's bands are so narrow that the size of the number shows its unit.
double toKilohertz(double frequency) {
  if (frequency < 1e4) return frequency * 1e3;
  return frequency < 1e7 ? frequency : frequency / 1e3;
}

/// No quantity here could have both decimals and thousands, so either mark serves.
void setField(Read& read, std::string_view name, std::string_view field) {
  if (name == "antenna") {
    read.antenna = parseSmallCount(field);
  } else if (name == "rssi") {
    read.centi_dbm = roundedTo<std::int16_t>(csv::parseNumber(field).number() * 100, field);
  } else if (name == "phase") {
    constexpr std::int32_t kTurn = 36000;
    const auto phase = roundedTo<std::int32_t>(csv::parseNumber(field).number() * 100, field);
    read.centi_degrees = static_cast<std::uint16_t>((phase % kTurn + kTurn) % kTurn);
  } else if (name == "frequency") {
    read.frequency_khz =
        roundedTo<std::uint32_t>(toKilohertz(csv::parseNumber(field).number()), field);
  } else if (name == "count") {
    read.count = parseSmallCount(field);
  } else if (name == "pc") {
    read.pc = parsePcWord(field);
  } else if (name == "tid") {
    read.tid = Value::ofText(toHex(csv::parseEpc(field).bytes()));
  }
}

/// Runs `action`, and puts the field's name before what it throws.
template <typename Action>
auto about(std::string_view name, const Action& action) {
  try {
    return action();
  } catch (const csv::Ambiguity& doubt) {
    throw csv::Ambiguity(fmt::format("{}: {}", name, doubt.what()));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
}

/// A heading such as "Time (UTC)" gives the zone of its column.
Calendar usualCalendar(const Layout& layout, const Site& site) {
  const auto& headings = layout.sheet.headings;
  const bool says_utc =
      layout.time && *layout.time < headings.size() &&
      (headings[*layout.time].ends_with("utc") || headings[*layout.time].ends_with("utc)") ||
       headings[*layout.time].ends_with("utc]"));
  return says_utc ? Calendar() : site.calendar;
}

/// Turns the rows of one export into events. It throws Error without a location.
class EventReader {
 public:
  EventReader(const std::string& path, const Layout& layout, const Context& context)
      : layout_(layout),
        times_(timeRulesOf(context.options, usualCalendar(layout, context.site))),
        values_(layout.sheet, times_),
        readers_(path, context),
        last_place_(std::max(layout.time.value_or(0), layout.date.value_or(0))) {
    for (const Column& column : layout.columns) {
      last_place_ = std::max(last_place_, column.place.value_or(0));
    }
  }

  void read(const csv::Records& record, const EventTaker& take) {
    const csv::Sheet::Row& row = record.fields();
    // The title of a second ItemTest export that was joined on.
    if (row.front().starts_with("//")) return;
    layout_.sheet.checkWidth(row, last_place_);
    const Time time = about("time", [&] { return timeIn(row); });
    if (layout_.stream == stream::kRead) return take(readIn(row, time), record.line());
    std::vector<Value> values;
    values.reserve(layout_.columns.size());
    for (const Column& column : layout_.columns) {
      values.push_back(about(column.field.name, [&] { return valueIn(row, column); }));
    }
    if (!layout_.has_sensor_columns) return take(eventOf(std::move(values), time), record.line());
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (values[index].isNull()) continue;
      take(Reading{time, layout_.columns[index].field.name, values[index].real()}, record.line());
    }
  }

  bool hasOnlyWholeMinutes() const { return reads_ >= kFewestSuspectReads && !has_seconds_; }

 private:
  Time timeIn(const csv::Sheet::Row& row) {
    if (!layout_.time) return times_.start.value_or(Time());
    const std::string& field = row[*layout_.time];
    if (field.empty()) throw Error("it must not be empty");
    const csv::Moment moment = layout_.date && csv::isTimeOfDay(field)
                                   ? joinedTime(row[*layout_.date], *layout_.date, field)
                                   : values_.time(field, *layout_.time);
    if (layout_.stream != stream::kRead) return moment.time;
    if (!moment.has_seconds) {
      throw csv::Ambiguity(fmt::format(
          "{} has no seconds, as when a spreadsheet has cut times to the minute; use the original "
          "file, or format the column as yyyy-mm-dd hh:mm:ss.000 before saving",
          quote(field)));
    }
    ++reads_;
    has_seconds_ |= moment.time.time_since_epoch() % 1min != 0s;
    return moment.time;
  }

  csv::Moment joinedTime(const std::string& date, std::size_t place, const std::string& clock) {
    if (date.empty()) throw Error("its date must not be empty");
    return values_.time(date + ' ' + clock, place);
  }

  Read readIn(const csv::Sheet::Row& row, Time time) {
    Read read{.time = time, .antenna = 1};
    std::string reader;
    for (const Column& column : layout_.columns) {
      if (!column.place) continue;
      const std::string& field = row[*column.place];
      const std::string_view name = column.field.name;
      about(name, [&] {
        if (name == "reader") {
          reader = field;
        } else if (name == "epc") {
          read.epc = valueIn(row, column).epc();
        } else if (!meansNothing(field)) {
          setField(read, name, field);
        } else if (name == "antenna") {
          throw Error("it must not be empty");
        }
      });
    }
    if (read.pc) read.epc.applyPcWord(*read.pc);
    read.reader = readers_.find(reader);
    return read;
  }

  Value valueIn(const csv::Sheet::Row& row, const Column& column) {
    if (!column.place) return {};
    const std::string& field = row[*column.place];
    if (column.field.type.kind == Kind::kText ? !field.empty() : !meansNothing(field)) {
      return values_.read(field, *column.place, column.field.type);
    }
    if (column.field.required) throw Error("it must not be empty");
    return {};
  }

  /// `values` are in the order of the stream's fields.
  Observation eventOf(std::vector<Value> values, Time time) {
    const auto text = [&](std::size_t index) {
      return values[index].isNull() ? std::string() : std::string(values[index].text());
    };
    if (layout_.stream == stream::kReading) return Reading{time, text(0), values[1].real()};
    if (layout_.stream == stream::kHealth) return Health{time, text(0), text(1), text(2)};
    if (layout_.stream == stream::kInput) {
      const auto port = roundedTo<std::uint16_t>(values[1].number(), "port");
      return Input{time, readers_.find(text(0)), port, values[2].boolean()};
    }
    OwnedEvent event{.stream = layout_.stream, .time = time, .start = time, .end = time};
    event.fields = std::move(values);
    return event;
  }

  const Layout& layout_;
  csv::TimeRules times_;
  csv::Values values_;
  ReaderFinder readers_;
  std::size_t last_place_;
  std::size_t reads_ = 0;
  bool has_seconds_ = false;
};

}  // namespace

void readExport(const std::string& path, std::string_view text, const Context& context,
                const EventTaker& take) {
  const Layout layout = Layout::of(path, text, context);
  EventReader events(path, layout, context);
  const auto on_fault = [&](const csv::Records& row, const Error& error) {
    const std::string fault = fmt::format("{}:{}: {}", path, row.line(), error.what());
    // An open quote swallows the rows below it, and they would be lost uncounted.
    if (row.lastLine() > row.line() || dynamic_cast<const csv::Ambiguity*>(&error) != nullptr) {
      throw Error(fault);
    }
    context.on_bad_row(fault);
  };
  layout.sheet.forEachRow([&](const csv::Records& row) { events.read(row, take); }, on_fault);
  if (events.hasOnlyWholeMinutes()) {
    context.on_warning(fmt::format(
        "{}: every read is on a whole minute; if a spreadsheet has cut the times, use the original "
        "file",
        path));
  }
}

}  // namespace edge::exports
