#include "core/recording/parse.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "core/convert.h"
#include "core/error.h"
#include "core/recording/words.h"
#include "core/text.h"
#include "core/value_json.h"

namespace edge::recording {
namespace {

constexpr std::size_t kMostKeys = 1024;

/// Builds Values straight from the parser's events, and stops at the first limit that is passed.
class ValueBuilder : public nlohmann::json_sax<Json> {
 public:
  Value result;

  bool null() override { return add({}); }
  bool boolean(bool truth) override { return add(Value::ofBoolean(truth)); }
  bool number_integer(std::int64_t number) override { return add(Value::ofInteger(number)); }
  bool number_unsigned(std::uint64_t number) override { return add(fromJson(number)); }
  bool number_float(double number, const std::string& /*text*/) override {
    return add(Value::ofReal(number));
  }
  bool string(std::string& text) override { return add(Value::ofText(text)); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool key(std::string& name) override {
    if (open_.back().members.size() == kMostKeys) {
      throw Error(fmt::format("an object has more than {} keys", kMostKeys));
    }
    open_.back().members.push_back({std::move(name), {}});
    return true;
  }
  bool end_object() override { return close(Value::ofObject(std::move(open_.back().members))); }
  bool end_array() override { return close(Value::ofList(std::move(open_.back().items))); }
  bool parse_error(std::size_t position, const std::string& token,
                   const Json::exception& /*error*/) override {
    throw Error(fmt::format("not JSON at character {}, near {}", position, quote(token)));
  }

 private:
  struct Container {
    std::vector<Member> members;
    std::vector<Value> items;
  };

  bool open() {
    if (open_.size() == kDeepestNesting) {
      throw Error(fmt::format("nested more than {} deep", kDeepestNesting));
    }
    open_.emplace_back();
    return true;
  }
  bool close(Value value) {
    open_.pop_back();
    return add(std::move(value));
  }
  bool add(Value value) {
    if (open_.empty()) {
      result = std::move(value);
    } else if (open_.back().members.empty()) {
      open_.back().items.push_back(std::move(value));
    } else {
      open_.back().members.back().value = std::move(value);
    }
    return true;
  }

  std::vector<Container> open_;
};

/// The members of one line, typed on request.
class LineFields {
 public:
  explicit LineFields(std::string_view line) {
    ValueBuilder builder;
    Json::sax_parse(line, &builder);
    object_ = std::move(builder.result);
    if (object_.kind() != Kind::kObject) throw Error("not a JSON object");
  }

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

TableChange parseTable(const LineFields& line, Time time) {
  TableChange change{time, line.text("name"), line.word<TableChange::Op>("op", kTableWords)};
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

Line parseLine(std::string_view line, const Catalog& catalog, ReaderNames& readers) {
  if (line.size() > kLongestLine)
    throw Error(fmt::format("longer than {} MiB", kLongestLine >> 20));
  const LineFields fields(line);
  const std::string name = fields.text("stream");
  const Time time = fields.required("time", {Kind::kTime}).time();
  const auto id = catalog.find(name);
  if (!id) {
    if (equalsIgnoringCase(name, "table")) return parseTable(fields, time);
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
