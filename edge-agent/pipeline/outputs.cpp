#include "edge-agent/pipeline/outputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "edge-agent/pipeline/emit_arguments.h"

namespace edge {
namespace {

/// Long enough for a person to notice a lamp.
constexpr Duration kUsualHold = 3s;
constexpr Duration kLongestHold = 24h;

}  // namespace

class Outputs::OutputEmitter final : public Emitter {
 public:
  OutputEmitter(const EmitClause& clause, Outputs& outputs)
      : outputs_(outputs),
        name_(clause, "name", Kind::kText),
        hold_(clause, "hold", Kind::kDuration) {
    const EmitArgument* name = name_.in(clause);
    if (name == nullptr)
      throw Error(clause.where, "Output needs a name, as in (name = 'door-1-red')");
    if (name->constant && !name->constant->isNull() &&
        outputs.find(name->constant->text()) == nullptr) {
      throw Error(name->where, outputs.unknownOutput(name->constant->text()));
    }
  }

  void emit(const Match& match) override {
    const Value name = name_.of(match);
    if (match.row.uncertain || match.state == Match::State::kCleared || name.isNull()) return;
    const Value hold = hold_.of(match);
    outputs_.hold(name.text(), match.row.time,
                  hold.isNull() ? kUsualHold : std::clamp(hold.duration(), {}, kLongestHold));
  }

 private:
  Outputs& outputs_;
  NamedArgument name_;
  NamedArgument hold_;
};

Outputs::Outputs(const Setting& tables, ReaderNames& readers, const Calendar& calendar,
                 Results& results, Counters& counters)
    : calendar_(calendar), results_(results), unknown_(counters["outputs.dropped.unknown_name"]) {
  for (const Setting& table : tables.namedEntries()) {
    table.allowOnly({"port", "group", "priority"});
    Output output{table.name(),
                  table["port"].parsedBy([&](auto& text) { return readers.port(text); })};
    if (const auto given = table["group"]) output.group = given.text();
    if (const auto given = table["priority"]) output.priority = given.integer(-1000, 1000);
    const auto twin = std::ranges::find(outputs_, output.port, &Output::port);
    if (twin != outputs_.end()) table["port"].fail("is also the port of " + quote(twin->name));
    outputs_.push_back(std::move(output));
  }
}

std::unique_ptr<Emitter> Outputs::makeEmitter(const EmitClause& clause) {
  NamedArgument::allowOnly(clause, {"name", "hold"});
  return std::make_unique<OutputEmitter>(clause, *this);
}

Outputs::Output* Outputs::find(std::string_view name) {
  const auto found = std::ranges::find(outputs_, name, &Output::name);
  return found == outputs_.end() ? nullptr : &*found;
}

std::string Outputs::unknownOutput(std::string_view name) const {
  std::vector<std::string_view> names;
  names.reserve(outputs_.size());
  for (const Output& output : outputs_) names.emplace_back(output.name);
  return fmt::format("there is no output {} under [outputs]{}", quote(name),
                     didYouMean(name, names));
}

void Outputs::hold(std::string_view name, Time now, Duration length) {
  Output* output = find(name);
  if (output == nullptr) {
    unknown_.add();
    results_.onProblem(unknownOutput(name));
    return;
  }
  advanceTo(now - 1us);
  output->active_until = std::max(output->active_until, now + length);
  switchAt(now);
}

bool Outputs::wins(const Output& output, Time now) const {
  return output.active_until > now && std::ranges::none_of(outputs_, [&](const Output& rival) {
           return !output.group.empty() && rival.group == output.group &&
                  rival.active_until > now && rival.priority > output.priority;
         });
}

void Outputs::switchAt(Time now) {
  // Off before on, so that red and green are never lit together.
  for (const bool state : {false, true}) {
    for (Output& output : outputs_) {
      if (output.on != state && wins(output, now) == state) set(output, state, now);
    }
  }
  next_deadline_ = kNever;
  for (const Output& output : outputs_) {
    if (output.active_until > now) next_deadline_ = std::min(next_deadline_, output.active_until);
  }
}

void Outputs::switchAllOff(Time now) {
  for (Output& output : outputs_) {
    output.active_until = kLongAgo;
    set(output, false, now);
  }
  next_deadline_ = kNever;
}

void Outputs::set(Output& output, bool state, Time now) {
  output.on = state;
  results_.onOutput(calendar_.toUtc(now), {output.name, output.port, state});
}

}  // namespace edge
