#include "core/recording/parse.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/convert.h"
#include "core/error.h"
#include "core/json_parser.h"
#include "core/recording/words.h"
#include "core/text.h"

namespace edge::recording {
namespace {

/// The members of one line, typed on request.
class LineFields {
 public:
  explicit LineFields(Value object) : object_(std::move(object)) {}

  Value optional(std::string_view name, Type type) const {
    for (const Member& member : object_.object()) {
      if (!equalsIgnoringCase(member.name, name)) continue;
      try {
        return convert(member.value, type);
      } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", name, error.what()));
      }
    }
    return {};
  }

  Value required(std::string_view name, Type type) const {
    Value value = optional(name, type);
    if (value.isNull()) throw Error(fmt::format("'{}' is missing", name));
    return value;
  }

  std::string text(std::string_view name) const {
    return std::string(required(name, {Kind::kText}).text());
  }

  /// The field times `scale`, which must then fit a `Number`.
  template <typename Number>
  std::optional<Number> scaled(std::string_view name, Kind kind, double scale = 1) const {
    const Value value = optional(name, {kind});
    if (value.isNull()) return std::nullopt;
    const double number = std::round(value.number() * scale);
    if (number < std::numeric_limits<Number>::min() ||
        number > std::numeric_limits<Number>::max()) {
      throw Error(fmt::format("{}: {} is out of range", name, value.number()));
    }
    return static_cast<Number>(number);
  }

  std::uint16_t port(std::string_view name) const {
    required(name, {Kind::kInteger});
    return *scaled<std::uint16_t>(name, Kind::kInteger);
  }

  template <typename Enum>
  Enum word(std::string_view name, std::span<const std::string_view> words) const {
    const std::string given = text(name);
    const auto found = std::ranges::find(words, lowerCase(given));
    if (found != words.end()) return static_cast<Enum>(found - words.begin());
    throw Error(fmt::format("{}: {} is none of {}", name, quote(given), fmt::join(words, ", ")));
  }

 private:
  Value object_;
};

Read parseRead(const LineFields& line, Time time, ReaderNames& readers) {
  Read read{.time = time, .epc = line.required("epc", {Kind::kEpc}).epc()};
  read.tid = line.optional("tid", {Kind::kText});
  read.antenna = line.port("antenna");
  read.centi_dbm = line.scaled<std::int16_t>("rssi", Kind::kReal, 100);
  if (const auto phase = line.scaled<std::int32_t>("phase", Kind::kReal, 100)) {
    constexpr std::int32_t kTurn = 36000;
    read.centi_degrees = static_cast<std::uint16_t>((*phase % kTurn + kTurn) % kTurn);
  }
  read.pc = line.scaled<std::uint16_t>("pc", Kind::kInteger);
  if (read.pc) read.epc.applyPcWord(*read.pc);
  read.frequency_khz = line.scaled<std::uint32_t>("frequency", Kind::kReal).value_or(0);
  read.count = line.scaled<std::uint16_t>("count", Kind::kInteger).value_or(0);
  read.reader = readers.intern(line.text("reader"));
  return read;
}

Health parseHealth(const LineFields& line, Time time) {
  const Value reason = line.optional("reason", {Kind::kText});
  return {time, line.text("source"), line.text("state"),
          reason.isNull() ? "" : std::string(reason.text())};
}

ClockChange parseClock(const LineFields& line, Time time) {
  ClockChange change{time, line.word<ClockChange::What>("event", kClockWords)};
  if (change.what == ClockChange::What::kStep) {
    change.step = line.required("step", {Kind::kDuration}).duration();
  }
  return change;
}

TableChange parseTable(const LineFields& line, Time time, std::string table) {
  TableChange change{time, std::move(table), line.word<TableChange::Op>("op", kTableWords)};
  if (const Value where = line.optional("where", {Kind::kObject}); !where.isNull()) {
    change.where.assign(where.object().begin(), where.object().end());
  }
  const Type rows_type{Kind::kList, Kind::kObject};
  const bool by_where = change.op == TableChange::Op::kDelete && !change.where.empty();
  const Value rows = by_where ? line.optional("rows", rows_type) : line.required("rows", rows_type);
  if (rows.isNull()) return change;
  for (const Value& row : rows.list()) {
    if (row.isNull()) throw Error("rows: expected OBJECT, not NULL");
    change.rows.emplace_back(row.object().begin(), row.object().end());
  }
  return change;
}

OwnedEvent parseEvent(const LineFields& line, Time time, StreamId stream, const Schema& schema) {
  OwnedEvent event{.stream = stream, .time = time, .start = time, .end = time};
  if (const Value end = line.optional("end", {Kind::kTime}); !end.isNull()) event.end = end.time();
  const Value start = line.optional("start", {Kind::kTime});
  event.start = start.isNull() ? event.end : start.time();
  event.uncertain = line.optional("uncertain", {Kind::kBoolean}) == Value::ofBoolean(true);
  for (const Field& field : schema.fields) {
    event.fields.push_back(field.required ? line.required(field.name, field.type)
                                          : line.optional(field.name, field.type));
  }
  return event;
}

}  // namespace

Value parseObject(std::string_view text) {
  Value object = parseJson(text);
  if (object.kind() != Kind::kObject) throw Error("not a JSON object");
  return object;
}

TableChange tableChangeFrom(const Value& object, std::string table) {
  return parseTable(LineFields(object), kLongAgo, std::move(table));
}

Line parseLine(std::string_view line, const Catalog& catalog, ReaderNames& readers) {
  if (line.size() > kLongestLine)
    throw Error(fmt::format("longer than {} MiB", kLongestLine >> 20));
  const LineFields fields(parseObject(line));
  const std::string name = fields.text("stream");
  const Time time = fields.required("time", {Kind::kTime}).time();
  const auto id = catalog.find(name);
  if (!id) {
    if (equalsIgnoringCase(name, "table")) return parseTable(fields, time, fields.text("name"));
    if (equalsIgnoringCase(name, "clock")) return parseClock(fields, time);
    throw Error(fmt::format("unknown stream {}{}", quote(name), didYouMean(name, catalog.names())));
  }
  if (*id == stream::kRead) return parseRead(fields, time, readers);
  if (*id == stream::kHealth) return parseHealth(fields, time);
  if (*id == stream::kInput) {
    return Input{time, readers.intern(fields.text("reader")), fields.port("port"),
                 fields.required("state", {Kind::kBoolean}).boolean()};
  }
  if (*id == stream::kReading) {
    return Reading{time, fields.text("sensor"), fields.required("value", {Kind::kReal}).real()};
  }
  return parseEvent(fields, time, *id, catalog[*id]);
}

}  // namespace edge::recording
