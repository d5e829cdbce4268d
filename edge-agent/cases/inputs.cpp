#include "edge-agent/cases/inputs.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/recording/parse.h"
#include "core/text.h"
#include "core/value_json.h"

namespace edge::cases {
namespace {

Value inputValue(const Node& node, const Slot& slot, const Notation& notation);

std::vector<Member> inputMembers(const Node& node, const Slot& slot, const Notation& notation) {
  std::vector<Member> members;
  for (const Node& member : node.members()) {
    const Slot field = slot.slotOf(member);
    members.push_back({field.name, inputValue(member, field, notation)});
  }
  return members;
}

Value inputValue(const Node& node, const Slot& slot, const Notation& notation) {
  if (node.form == Node::Form::kSingle && node.single.isNull()) return {};
  if (slot.is_list || (slot.kind == Kind::kNull && node.form == Node::Form::kList)) {
    Slot item_slot = slot;
    item_slot.is_list = false;
    std::vector<Value> items;
    for (const Node& item : node.items()) items.push_back(inputValue(item, item_slot, notation));
    return Value::ofList(std::move(items));
  }
  if (slot.kind == Kind::kObject || (slot.kind == Kind::kNull && node.form == Node::Form::kTable)) {
    return Value::ofObject(inputMembers(node, slot, notation));
  }
  if (node.form != Node::Form::kSingle) node.fail("expected a single value");
  return node.located([&] { return slot.normal(node.single, notation); });
}

/// One copy of an event or a row for each of the EPCs, where it has a list in place of one.
std::vector<std::vector<Member>> unfoldEpcs(Node node, const Slot& slot, const Notation& notation) {
  const auto several = std::ranges::find_if(node.members(), [&](const Node& member) {
    if (member.form != Node::Form::kList) return false;
    const Slot field = slot.slotOf(member);
    return field.kind == Kind::kEpc && !field.is_list;
  });
  if (several == node.members().end()) return {inputMembers(node, slot, notation)};
  const Node epcs = *node.take(std::string(several->key));
  const Slot field = slot.slotOf(epcs);
  const std::vector<Member> shared = inputMembers(node, slot, notation);
  std::vector<std::vector<Member>> copies;
  for (const Node& epc : epcs.items()) {
    copies.emplace_back(shared).push_back({field.name, inputValue(epc, field, notation)});
  }
  return copies;
}

/// Cleaning leaves none of these NULL, so a rule must not meet a NULL there in a case either.
void addCleaningDefaults(std::vector<Member>& event, const Schema& schema) {
  const auto given = [&](std::string_view name) {
    return std::ranges::find(event, name, &Member::name);
  };
  for (const Field& field : schema.fields) {
    if (field.required || given(field.name) != event.end()) continue;
    if (field.type.kind == Kind::kBoolean) event.push_back({field.name, Value::ofBoolean(false)});
    if (field.type.kind == Kind::kList) event.push_back({field.name, Value::ofList({})});
    if (field.name == "confidence") event.push_back({field.name, Value::ofReal(1)});
    if (field.name == "count" && given("epcs")->value.kind() == Kind::kList) {
      event.push_back({field.name, Value::ofInteger(std::ssize(given("epcs")->value.list()))});
    }
  }
}

/// "+5s" counts from the line above.
Time timeOfLine(const Node& time, Time previous, const Notation& notation) {
  if (time.single.kind() != Kind::kText || !time.single.text().starts_with('+')) {
    return timeIn(time, notation);
  }
  const auto later = parseDuration(time.single.text().substr(1));
  if (!later) time.fail(R"(expected a duration after the +, such as "+5s")");
  return previous + *later;
}

/// When a line is given: once, or `every` so often before `until`.
struct Schedule {
  Time first;
  Duration every = 1us;
  Time until;
};

Schedule takeSchedule(Node& line, Time previous, const Notation& notation) {
  const auto time = line.take("time");
  const Time first = time ? timeOfLine(*time, previous, notation) : previous;
  const auto every = line.take("every");
  if (!every) return {first, 1us, first + 1us};
  const auto until = line.take("until");
  if (!until) every->fail("say `until` when");
  const auto interval = parseDuration(every->text());
  if (!interval || *interval == 0us) every->fail(R"(expected a duration, such as "5m")");
  const Schedule schedule{first, *interval, timeIn(*until, notation)};
  if (schedule.until <= first) until->fail("this must be after `time`");
  if (static_cast<std::uint64_t>((schedule.until - first) / schedule.every) >
      InputReader::kMostInputs) {
    every->fail(fmt::format("a file gives at most {} inputs", InputReader::kMostInputs));
  }
  return schedule;
}

}  // namespace

Time timeIn(const Node& node, const Notation& notation) {
  if (node.single.isNull()) node.fail(R"(expected a time, such as "90s")");
  return node.located([&] { return notation.typed(node.single, Kind::kTime).time(); });
}

void InputReader::read(std::span<const Node> lines, const Notation& notation,
                       std::vector<Given>& inputs) {
  Time previous = notation.start;
  for (Node line : lines) {
    const Schedule schedule = takeSchedule(line, previous, notation);
    previous = schedule.first;
    std::vector<Fields> each_time;
    if (const auto stream = line.take("stream")) {
      each_time = events(*stream, line, notation);
    } else if (const auto table = line.take("table")) {
      each_time = {tableChange(*table, line, notation)};
    } else {
      line.fail("say what is given, with stream or table");
    }
    if (each_time.empty()) line.fail("an empty list of EPCs gives nothing");
    for (Time time = schedule.first; time < schedule.until; time += schedule.every) {
      for (const Fields& fields : each_time) add(line, time, fields, inputs);
    }
  }
}

InputReader::Fields InputReader::tableChange(const Node& table, const Node& line,
                                             const Notation& notation) const {
  line.allowOnly({"op", "where", "rows"});
  const Slot row = subjects_.rowOf(table);
  const Node* op = line.find("op");
  Fields change{{"stream", Value::ofText("table")},
                {"name", Value::ofText(row.name)},
                {"op", Value::ofText(op != nullptr ? op->text() : "upsert")}};
  if (const Node* where = line.find("where")) {
    change.push_back({"where", inputValue(*where, row, notation)});
  }
  if (const Node* given = line.find("rows")) {
    std::vector<Value> rows;
    for (const Node& item : given->items()) {
      for (Fields& columns : unfoldEpcs(item, row, notation)) {
        rows.push_back(Value::ofObject(std::move(columns)));
      }
    }
    change.push_back({"rows", Value::ofList(std::move(rows))});
  }
  return change;
}

std::vector<InputReader::Fields> InputReader::events(const Node& stream, Node line,
                                                     const Notation& notation) const {
  const Catalog& catalog = subjects_.catalog();
  if (equalsIgnoringCase(stream.text(), "clock") && !catalog.find("clock")) {
    const Slot clock{.name = "clock",
                     .members = {slotOfWords("event", "event", {"stop", "start"})}};
    Fields change = inputMembers(line, clock, notation);
    change.push_back({"stream", stream.single});
    return {change};
  }
  const Subject subject = subjects_.named(Subject::Type::kStream, stream);
  const StreamId id = *catalog.find(subject.name);
  std::vector<Fields> events = unfoldEpcs(std::move(line), subjects_.fieldsOf(subject), notation);
  for (Fields& event : events) {
    if (catalog.isBuiltIn(id) && catalog[id].has_span) addCleaningDefaults(event, catalog[id]);
    event.insert(event.begin(), {"stream", stream.single});
  }
  return events;
}

void InputReader::add(const Node& line, Time time, Fields fields, std::vector<Given>& inputs) {
  if (++count_ > kMostInputs) line.fail(fmt::format("a file gives at most {} inputs", kMostInputs));
  fields.push_back({"time", Value::ofTime(time)});
  std::string text = dumpJson(toJson(Value::ofObject(std::move(fields)), {}));
  ReaderNames readers;
  line.located([&] { recording::parseLine(text, subjects_.catalog(), readers); });
  inputs.push_back({line.where, time, std::move(text)});
}

}  // namespace edge::cases
