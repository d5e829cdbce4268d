#include "edge-agent/cases/trial.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

#include "core/overloaded.h"
#include "core/recording/format.h"
#include "core/recording/parse.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/replay/replay.h"
#include "edge-agent/tables/table_files.h"

namespace edge::cases {
namespace {

constexpr std::size_t kMostResults = 200'000;

class Trial final : private Results, private EventSink {
 public:
  Trial(const Case& test, const Site& site, bool trace)
      : test_(test), trace_(trace), pipeline_(site, kReplayRunId, *this, counters_) {
    const Catalog& catalog = pipeline_.catalog();
    if (trace) {
      for (const auto& rule : pipeline_.engine().ruleNames()) streams_.insert(*catalog.find(rule));
    }
    for (const Expectation& expectation : test.expectations) {
      if (expectation.subject.type != Subject::Type::kStream) continue;
      streams_.insert(*catalog.find(expectation.subject.name));
    }
    for (const StreamId stream : streams_) pipeline_.listen(stream, *this);
    tables::loadTableFiles(site, pipeline_);
  }

  Outcome run() {
    pipeline_.advanceTo(test_.begins());
    for (const Given& given : test_.given) {
      runTo(given.time);
      if (trace_) printLine(given.line);
      feed(given);
    }
    if (test_.until == kNever) {
      runTo(test_.latest);
      pipeline_.stopClocks();
    }
    runTo(test_.until);
    return std::move(outcome_);
  }

 private:
  void feed(const Given& given) {
    try {
      std::visit(Overloaded{[&](const Read& read) { pipeline_.onReads({&read, 1}); },
                            [&](const Observation& other) { pipeline_.onObservation(other); }},
                 recording::parseLine(given.line, pipeline_.catalog(), pipeline_.readers()));
    } catch (const Error& error) {
      throw Error(given.where, error.what());
    }
  }

  /// A deadline at a time, so that a rule that never rests is stopped.
  void runTo(Time end) {
    for (Time due = pipeline_.nextDeadline(); count_ <= kMostResults;
         due = pipeline_.nextDeadline()) {
      if (due == kNever || due > end) return;
      pipeline_.advanceTo(due);
    }
    throw Error(test_.where, fmt::format("this case gives more than {} results; end it sooner, "
                                         "with `until`",
                                         kMostResults));
  }

  void keep(Subject subject, std::vector<Member> fields) {
    if (++count_ > kMostResults) return;
    outcome_.results[std::move(subject)].push_back(Value::ofObject(std::move(fields)));
  }

  void onEvent(const Event& event) override {
    const Schema& schema = pipeline_.catalog()[event.stream];
    if (trace_) printLine(recording::formatEvent(event, schema));
    std::vector<Member> row{{"time", Value::ofTime(event.time)},
                            {"start", Value::ofTime(event.start)},
                            {"end", Value::ofTime(event.end)},
                            {"uncertain", Value::ofBoolean(event.uncertain)}};
    for (std::size_t at = 0; at < schema.fields.size(); ++at) {
      row.push_back({schema.fields[at].name, event.fields[at]});
    }
    keep({Subject::Type::kStream, schema.name}, std::move(row));
  }

  void onMessage(Time time, Message message) override {
    if (!message.fault.empty()) {
      onProblem(fmt::format("rule {} made an invalid event: {}", message.name, message.fault));
      return;
    }
    if (message.type == Message::Type::kStream) return;
    if (trace_) printer_.onMessage(time, message);
    const bool is_alert = message.type == Message::Type::kAlert;
    Json body = Json::parse(message.body);
    for (const char* noise : {"id", "agent", "rule", "time"}) body.erase(noise);
    std::vector<Member> fields{{"time", Value::ofTime(time)}};
    const auto append = [&](const Value& object) {
      fields.insert(fields.end(), object.object().begin(), object.object().end());
    };
    if (is_alert && !body.contains("message")) body["message"] = nullptr;
    append(fromJson(body));
    // An alert's columns can be named without `data.`, where it has no such field itself.
    if (is_alert) append(fromJson(body["data"]));
    keep({is_alert ? Subject::Type::kAlert : Subject::Type::kEpcis, message.name},
         std::move(fields));
  }

  void onOutput(Time time, const OutputChange& change) override {
    if (trace_) printer_.onOutput(time, change);
    keep({Subject::Type::kOutput, std::string(change.name)},
         {{"time", Value::ofTime(time)}, {"state", Value::ofBoolean(change.state)}});
  }

  void onProblem(std::string_view line) override {
    if (++count_ <= kMostResults) outcome_.problems.emplace_back(line);
  }

  const Case& test_;
  bool trace_;
  Outcome outcome_;
  std::size_t count_ = 0;
  std::set<StreamId> streams_;
  LinePrinter printer_;
  Counters counters_;
  Pipeline pipeline_;
};

}  // namespace

Outcome runCase(const Case& test, const Site& site, bool trace) {
  return Trial(test, site, trace).run();
}

}  // namespace edge::cases
