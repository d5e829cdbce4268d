#include "core/recording/format.h"

#include <nlohmann/json.hpp>

#include "core/overloaded.h"
#include "core/raw_events.h"
#include "core/recording/words.h"

namespace edge::recording {
namespace {

std::string formatClock(const ClockChange& change) {
  Json line{{"stream", "clock"},
            {"time", formatTime(change.time)},
            {"event", kClockWords.at(indexOf(change.what))}};
  if (change.what == ClockChange::What::kStep) line["step"] = toSeconds(change.step);
  return dumpJson(line);
}

std::string formatTable(const TableChange& change) {
  Json line{{"stream", "table"},
            {"time", formatTime(change.time)},
            {"name", change.table},
            {"op", kTableWords.at(indexOf(change.op))}};
  if (!change.where.empty()) line["where"] = toJson(Value::ofObject(change.where), {});
  Json& rows = line["rows"] = Json::array();
  for (const auto& row : change.rows) rows.push_back(toJson(Value::ofObject(row), {}));
  return dumpJson(line);
}

std::string formatNamed(const NamedEvent& event) {
  Json line{{"stream", event.stream}, {"time", formatTime(event.time)}};
  for (const Member& field : event.fields) line.emplace(field.name, toJson(field.value, {}));
  return dumpJson(line);
}

std::string formatRaw(StreamId stream, Time time, std::span<const Value> fields) {
  static const Catalog built_in;
  return formatEvent(rawEvent(stream, time, fields), built_in[stream]);
}

}  // namespace

Json eventJson(const Event& event, const Schema& schema, const Calendar& calendar) {
  Json line = Json::object();
  line["stream"] = schema.name;
  line["time"] = calendar.format(event.time);
  if (schema.has_span) {
    line["start"] = calendar.format(event.start);
    line["end"] = calendar.format(event.end);
  }
  for (std::size_t position = 0; position < schema.fields.size(); ++position) {
    const Field& field = schema.fields[position];
    const Value& value = event.fields[position];
    if (!field.sparse || !value.isNull()) line.emplace(field.name, toJson(value, calendar));
  }
  if (event.uncertain) line["uncertain"] = true;
  return line;
}

std::string formatEvent(const Event& event, const Schema& schema, const Calendar& calendar) {
  return dumpJson(eventJson(event, schema, calendar));
}

std::string formatRead(const Read& read, const ReaderNames& readers) {
  return formatRaw(stream::kRead, read.time, fieldsOf(read, Value::ofText(readers[read.reader])));
}

std::string formatObservation(const Observation& observation, const ReaderNames& readers,
                              const Catalog& catalog) {
  return std::visit(
      Overloaded{
          [&](const Input& it) {
            return formatRaw(stream::kInput, it.time, fieldsOf(it, readers));
          },
          [](const Reading& it) { return formatRaw(stream::kReading, it.time, fieldsOf(it)); },
          [](const Health& it) { return formatRaw(stream::kHealth, it.time, fieldsOf(it)); },
          [](const ClockChange& it) { return formatClock(it); },
          [](const TableChange& it) { return formatTable(it); },
          [](const NamedEvent& it) { return formatNamed(it); },
          [&](const OwnedEvent& it) { return formatEvent(it.view(), catalog[it.stream]); },
      },
      observation);
}

}  // namespace edge::recording
