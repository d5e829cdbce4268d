#include "edge-agent/cases/subjects.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "transport/epcis/identifiers.h"
#include "transport/epcis/structure.h"

namespace edge::cases {
namespace {

std::vector<std::string> keysOf(const Setting& table) {
  std::vector<std::string> keys;
  for (const Setting& entry : table.entries()) keys.push_back(entry.name());
  return keys;
}

Slot slotOfField(const Field& field) {
  const bool is_list = field.type.kind == Kind::kList;
  Slot slot{field.name, is_list ? field.type.item : field.type.kind, is_list};
  slot.admits = Slot::anyName;
  return slot;
}

Slot slotOfColumns(const Schema& schema) {
  Slot row{schema.name, Kind::kObject};
  for (const Field& field : schema.fields) row.members.push_back(slotOfField(field));
  return row;
}

void addSpan(Slot& event) {
  event.members.insert(
      event.members.end(),
      {{"start", Kind::kTime}, {"end", Kind::kTime}, {"uncertain", Kind::kBoolean}});
}

}  // namespace

std::string Subject::title() const {
  constexpr std::array kTypeWords{"stream", "alert", "epcis", "output"};
  return fmt::format("{} {}", kTypeWords.at(indexOf(type)), name);
}

Subjects::Subjects(const Site& site, const Pipeline& pipeline)
    : site_(site),
      pipeline_(pipeline),
      identifiers_(std::make_shared<epcis::Identifiers>(epcis::Identifiers::Style::kDigitalLink,
                                                        pipeline.places())) {}

std::vector<std::string> Subjects::namesOf(Subject::Type type) const {
  if (type == Subject::Type::kStream) return catalog().names();
  if (type == Subject::Type::kOutput) return keysOf(site_.settings["outputs"]);
  std::vector<std::string> rules;
  for (const auto& [rule, target] : pipeline_.emissions()) {
    const bool fits = type == Subject::Type::kAlert ? equalsIgnoringCase(target, "Alert")
                                                    : epcis::isEventType(target);
    if (fits && (rules.empty() || rules.back() != rule)) rules.push_back(rule);
  }
  return rules;
}

Subject Subjects::named(Subject::Type type, const Node& name) const {
  constexpr std::array kLacks{"there is no stream or rule", "there is no alert from a rule",
                              "there is no EPCIS event from a rule", "there is no output"};
  const std::string wanted = name.text();
  const std::vector<std::string> known = namesOf(type);
  for (const std::string& candidate : known) {
    const bool exact = type == Subject::Type::kOutput;
    if (exact ? candidate == wanted : equalsIgnoringCase(candidate, wanted))
      return {type, candidate};
  }
  throw Error(name.where, fmt::format("{} {}{}", kLacks.at(indexOf(type)), quote(wanted),
                                      hintAmong(wanted, known)));
}

Slot Subjects::fieldsOf(const Subject& subject) const {
  Slot fields{.kind = Kind::kObject};
  switch (subject.type) {
    case Subject::Type::kStream:
      fields = streamFields(*catalog().find(subject.name));
      break;
    case Subject::Type::kAlert:
      fields = alertFields(subject.name);
      break;
    case Subject::Type::kEpcis:
      fields = eventFields(subject.name);
      break;
    case Subject::Type::kOutput:
      fields.members.push_back({"state", Kind::kBoolean});
      break;
  }
  fields.name = subject.title();
  fields.members.insert(fields.members.begin(), {"time", Kind::kTime});
  return fields;
}

Slot Subjects::rowOf(const Node& table) const {
  const std::string wanted = table.text();
  std::vector<std::string> known;
  for (const Schema* schema : pipeline_.engine().tables()) {
    if (equalsIgnoringCase(schema->name, wanted)) return slotOfColumns(*schema);
    known.push_back(schema->name);
  }
  throw Error(table.where, fmt::format("there is no table {} that can be changed{}", quote(wanted),
                                       hintAmong(wanted, known)));
}

Slot Subjects::streamFields(StreamId stream) const {
  const Schema& schema = catalog()[stream];
  const bool built_in = catalog().isBuiltIn(stream);
  Slot event{.kind = Kind::kObject};
  for (const Field& field : schema.fields) {
    event.members.push_back(built_in ? builtInField(field) : slotOfField(field));
  }
  if (schema.has_span || !built_in) addSpan(event);
  return event;
}

Slot Subjects::builtInField(const Field& field) const {
  const std::string& name = field.name;
  if (name == "direction") return slotOfWords(name, name, {"in", "out"});
  const std::string noun = name == "previous" || name == "next" ? "zone" : name;
  if (noun != "zone" && noun != "portal" && noun != "reader") return slotOfField(field);
  // Rules can be tried before the site file says where the antennas are.
  std::vector<std::string> declared = keysOf(site_.settings[noun + "s"]);
  return declared.empty() ? slotOfField(field) : slotOfWords(name, noun, std::move(declared));
}

Slot Subjects::alertFields(const std::string& rule) const {
  Slot alert{.kind = Kind::kObject};
  alert.members = {{"severity", Kind::kText},
                   {"key", Kind::kText},
                   {"message", Kind::kText},
                   slotOfWords("state", "state", {"event", "raised", "cleared"})};
  addSpan(alert);
  Slot data = slotOfColumns(catalog()[*catalog().find(rule)]);
  alert.members.insert(alert.members.end(), data.members.begin(), data.members.end());
  data.name = "data";
  alert.members.insert(alert.members.begin(), std::move(data));
  return alert;
}

Slot Subjects::eventFields(const std::string& rule) const {
  Slot event{.kind = Kind::kObject, .admits = extensionTest()};
  std::vector<std::string> types;
  for (const epcis::Shape& shape : epcis::eventShapes()) {
    const bool emitted = std::ranges::any_of(pipeline_.emissions(), [&](const Emission& emission) {
      return emission.rule == rule && equalsIgnoringCase(emission.target, shape.name);
    });
    if (!emitted) continue;
    types.emplace_back(shape.name);
    for (const auto& property : shape.properties) event.members.push_back(eventField(property));
  }
  event.members.push_back(slotOfWords("type", "event of the type", std::move(types)));
  return event;
}

Slot Subjects::eventField(const epcis::Property& property) const {
  using enum epcis::Form;
  Slot slot{std::string(property.name), Kind::kText,
            property.count != epcis::Property::Count::kOne};
  const epcis::Form form = property.form;
  if (form == kEpc || form == kChild) slot.kind = Kind::kEpc;
  if (form == kTime) slot.kind = Kind::kTime;
  if (form == kNumber) slot.kind = Kind::kReal;
  if (form == kBoolean) slot.kind = Kind::kBoolean;
  slot.spell = [form, words = property.words, names = identifiers_](std::string_view text) {
    if (form == kParent || form == kThing) return names->ofThing(text);
    if (form == kPlace) return names->ofPlace(text);
    if (form == kClass) return names->ofClass(text);
    if (form == kUri) return names->ofUri(text);
    return std::string(form == kWord ? words->spell(text) : text);
  };
  if (form != kObject) return slot;
  slot.kind = Kind::kObject;
  slot.has_shorthand = property.shape->has_shorthand;
  if (property.shape->takes_extensions) slot.admits = extensionTest();
  for (const auto& member : property.shape->properties) slot.members.push_back(eventField(member));
  return slot;
}

/// Extensions have no schema, but their names can only come from the rules.
std::function<bool(std::string_view)> Subjects::extensionTest() const {
  return [&files = site_.rule_files](std::string_view name) {
    const std::string written = fmt::format("\"{}\"", name);
    return name.find(':') != std::string_view::npos &&
           std::ranges::any_of(files, [&](const auto& file) {
             return file->text.find(written) != std::string::npos;
           });
  };
}

}  // namespace edge::cases
