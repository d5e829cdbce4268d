#include "transport/epcis/event_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "transport/epcis/writer.h"

namespace edge::epcis {
namespace {

const Shape* eventShapeNamed(std::string_view name) {
  for (const Shape& shape : eventShapes()) {
    if (equalsIgnoringCase(shape.name, name)) return &shape;
  }
  return nullptr;
}

/// Null when the rule leaves it out.
template <typename Arguments>
auto* argumentNamed(Arguments& arguments, std::string_view name) {
  const auto found = std::ranges::find_if(arguments, [name](const Given& given) {
    return given.name.size() == name.size() && equalsIgnoringCase(given.name, name);
  });
  return found == arguments.end() ? nullptr : &*found;
}

/// Null, too, when it is NULL.
const Value* valueNamed(const std::vector<Given>& arguments, std::string_view name) {
  const Given* given = argumentNamed(arguments, name);
  return given == nullptr || given->isNull() ? nullptr : given->value;
}

void addDefault(std::vector<Given>& arguments, const Given& fallback) {
  Given* given = argumentNamed(arguments, fallback.name);
  if (given == nullptr) {
    arguments.push_back(fallback);
  } else if (given->isNull()) {
    *given = fallback;
  }
}

/// The time that an `eventTime` argument names, or else the row's.
Time eventTimeOf(const Value* given, const Event& row) {
  if (given != nullptr && given->kind() == Kind::kTime) return given->time();
  if (given != nullptr && given->kind() == Kind::kText)
    return parseTime(given->text()).value_or(row.end);
  return row.end;
}

class ClauseBuilder final : public EventBuilder {
 public:
  ClauseBuilder(const Shape& shape, const EmitClause& clause,
                std::shared_ptr<const Dialect> dialect)
      : shape_(shape),
        rule_(clause.rule),
        written_(clause.arguments),
        dialect_(std::move(dialect)) {}

  Message build(const Match& match, std::string_view event_id) const override {
    Draft draft = write(match, event_id);
    return {Message::Type::kEpcis, rule_, std::move(draft.body),
            dialect_->namespaces.toJson(draft.namespaces), std::move(draft.fault)};
  }

  std::optional<Packing> packingOf(const Match& match) const override {
    if (shape_.name != "AggregationEvent") return std::nullopt;
    const std::vector<Given> arguments = argumentsOf(match);
    if (valueNamed(arguments, "errorDeclaration") != nullptr) return std::nullopt;
    Draft draft = write(match, "urn:unused");
    if (!draft.fault.empty() || draft.parent.empty()) return std::nullopt;
    const Value* quantities = valueNamed(arguments, "childQuantityList");
    if (draft.children.empty() && quantities != nullptr &&
        (quantities->kind() != Kind::kList || !quantities->list().empty())) {
      return std::nullopt;
    }
    const std::string_view action = kActions.spell(valueNamed(arguments, "action")->text());
    using enum Packing::Action;
    return Packing{action == "ADD"      ? kAdd
                   : action == "DELETE" ? kDelete
                                        : kObserve,
                   std::move(draft.parent), std::move(draft.children)};
  }

 private:
  static constexpr std::size_t kDefaultCount = 4;

  std::vector<Given> argumentsOf(const Match& match) const {
    std::vector<Given> arguments;
    arguments.reserve(written_.size() + kDefaultCount);
    for (std::size_t i = 0; i < written_.size(); ++i) {
      arguments.push_back({written_[i].name, &match.arguments[i], &written_[i]});
    }
    return arguments;
  }

  Draft write(const Match& match, std::string_view event_id) const {
    std::vector<Given> arguments = argumentsOf(match);
    const Value id = Value::ofText(event_id);
    const Value time = Value::ofTime(match.row.end);
    const Value offset = Value::ofText(formatOffset(
        dialect_->calendar.utcOffset(eventTimeOf(valueNamed(arguments, "eventTime"), match.row))));
    addDefault(arguments, {"eventID", &id});
    addDefault(arguments, {"eventTime", &time});
    addDefault(arguments, {"eventTimeZoneOffset", &offset});
    std::string read_point;
    if (const auto location = dialect_->identifiers.ofPlace(match.row.place); !location.empty()) {
      read_point = fmt::format(R"({{"id":"{}"}})", location);
      addDefault(arguments, {.name = "readPoint", .ready = read_point});
    }
    return writeEvent(shape_, arguments, *dialect_);
  }

  const Shape& shape_;
  std::string rule_;
  std::vector<EmitArgument> written_;
  std::shared_ptr<const Dialect> dialect_;
};

Identifiers::Style styleOf(const Setting& table) {
  table.allowOnly({"identifiers", "namespaces"});
  const Setting given = table["identifiers"];
  return given ? static_cast<Identifiers::Style>(given.choice({"urn", "digital-link"}))
               : Identifiers::Style::kUrn;
}

}  // namespace

bool isEventType(std::string_view target) { return eventShapeNamed(target) != nullptr; }

std::span<const std::string_view> eventTypes() {
  static const auto names = [] {
    std::vector<std::string_view> all;
    for (const Shape& shape : eventShapes()) all.push_back(shape.name);
    return all;
  }();
  return names;
}

Profile::Profile(const Setting& table, std::span<const Place> places, const Calendar& calendar)
    : dialect_(std::make_shared<Dialect>(Dialect{Identifiers(styleOf(table), places),
                                                 Namespaces(table["namespaces"]), calendar})) {}

std::unique_ptr<EventBuilder> Profile::prepare(const EmitClause& clause) const {
  const Shape* shape = eventShapeNamed(clause.target);
  if (shape == nullptr) {
    throw Error(clause.where, fmt::format("{} is no type of EPCIS event{}", quote(clause.target),
                                          didYouMean(clause.target, eventTypes())));
  }
  std::vector<Given> arguments;
  arguments.reserve(clause.arguments.size() + 1);
  for (const EmitArgument& argument : clause.arguments) arguments.push_back(Given::of(argument));
  // Whether a row has a place is not known until it comes.
  addDefault(arguments, {"readPoint"});
  const Draft draft = writeEvent(*shape, arguments, *dialect_);
  if (!draft.fault.empty()) {
    throw Error(draft.fault_at != nullptr ? draft.fault_at->where : clause.where, draft.fault);
  }
  return std::make_unique<ClauseBuilder>(*shape, clause, dialect_);
}

}  // namespace edge::epcis
