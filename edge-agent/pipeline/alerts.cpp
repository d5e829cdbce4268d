#include "edge-agent/pipeline/alerts.h"

#include <nlohmann/json.hpp>

#include "core/value_json.h"
#include "edge-agent/pipeline/emit_arguments.h"

namespace edge {
namespace {

/// A key's values as one text, such as "probe-1/cold-room", or null when there are none.
Json keyJson(std::span<const Value> key, const Calendar& calendar) {
  if (key.empty()) return nullptr;
  std::string text;
  for (const Value& value : key) {
    if (&value != &key.front()) text += '/';
    const Json part = toJson(value, calendar);
    text += part.is_string() ? part.get<std::string>() : dumpJson(part);
  }
  return text;
}

Json alertJson(const std::string& rule, const Schema& row, const Match& match,
               Publisher& publisher) {
  constexpr std::array kStates{"event", "raised", "cleared"};
  const Calendar& calendar = publisher.calendar();
  Json data = Json::object();
  for (std::size_t position = 0; position < row.fields.size(); ++position) {
    data[row.fields[position].name] = toJson(match.row.fields[position], calendar);
  }
  Json alert = Json::object();
  alert["id"] = publisher.nextId();
  alert["agent"] = publisher.agentId();
  alert["rule"] = rule;
  alert["time"] = calendar.format(match.row.time);
  alert["start"] = calendar.format(match.row.start);
  alert["end"] = calendar.format(match.row.end);
  alert["severity"] = "warning";
  alert["key"] = keyJson(match.key, calendar);
  alert["state"] = kStates.at(indexOf(match.state));
  alert["uncertain"] = match.row.uncertain;
  alert["data"] = std::move(data);
  return alert;
}

class AlertEmitter final : public Emitter {
 public:
  AlertEmitter(const EmitClause& clause, std::size_t ordinal, Publisher& publisher,
               RaisedAlerts& raised)
      : rule_(clause.rule),
        ordinal_(ordinal),
        row_(*clause.row),
        publisher_(publisher),
        raised_(raised),
        severity_(clause, "severity", Kind::kText),
        key_(clause, "key", Kind::kNull),
        message_(clause, "message", Kind::kText) {}

  void emit(const Match& match) override {
    if (publisher_.isMuted()) return;
    Json alert = alertJson(rule_, row_, match, publisher_);
    if (const Value given = severity_.of(match); !given.isNull()) alert["severity"] = given.text();
    if (const Value given = message_.of(match); !given.isNull()) alert["message"] = given.text();
    if (const Value given = key_.of(match); !given.isNull()) {
      alert["key"] = keyJson({&given, 1}, publisher_.calendar());
    }
    if (match.state != Match::State::kEvent) pairWithRaise(match, alert);
    publisher_.publish(match.row.time, {Message::Type::kAlert, rule_, dumpJson(alert)});
  }

  void confirm(const Match& raise) override {
    if (!raised_.confirm(subjectOf(raise))) emit(raise);
  }

 private:
  RaisedAlerts::Subject subjectOf(const Match& match) const {
    return RaisedAlerts::subjectOf(rule_, ordinal_, match.key);
  }

  void pairWithRaise(const Match& match, Json& alert) {
    if (match.state == Match::State::kRaised) {
      raised_.raise(subjectOf(match), dumpJson(alert));
    } else if (const auto raise = raised_.clear(subjectOf(match))) {
      alert["clears"] = Json::parse(*raise)["id"];
    }
  }

  std::string rule_;
  std::size_t ordinal_;
  const Schema& row_;
  Publisher& publisher_;
  RaisedAlerts& raised_;
  NamedArgument severity_;
  NamedArgument key_;
  NamedArgument message_;
};

}  // namespace

std::unique_ptr<Emitter> makeAlertEmitter(const EmitClause& clause, std::size_t ordinal,
                                          Publisher& publisher, RaisedAlerts& raised) {
  NamedArgument::allowOnly(clause, {"severity", "key", "message"});
  return std::make_unique<AlertEmitter>(clause, ordinal, publisher, raised);
}

void clearOrphanedAlert(const std::string& raise, Time now, Publisher& publisher) {
  Json alert = Json::parse(raise);
  alert["clears"] = alert["id"];
  alert["id"] = publisher.nextId();
  alert["time"] = alert["end"] = publisher.calendar().format(now);
  alert["state"] = "cleared";
  alert["uncertain"] = true;
  alert["message"] = "the rule has changed, is gone, or has lost the state behind this alert";
  publisher.publish(now,
                    {Message::Type::kAlert, alert["rule"].get<std::string>(), dumpJson(alert)});
}

void alertInvalidEvent(const std::string& rule, const Schema& row, const Match& match,
                       const std::string& fault, Publisher& publisher) {
  Json alert = alertJson(rule, row, match, publisher);
  alert["severity"] = "error";
  alert["state"] = "event";
  alert["message"] = "an invalid EPCIS event was set aside: " + fault;
  publisher.publish(match.row.time, {Message::Type::kAlert, rule, dumpJson(alert)});
}

}  // namespace edge
