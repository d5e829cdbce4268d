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
  OutputEmitter(const EmitClause& clause, Outputs& outputs, const Publisher& publisher)
      : outputs_(outputs),
        publisher_(publisher),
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
    if (publisher_.isMuted()) return;
    const Value name = name_.of(match);
    if (match.row.uncertain || match.state == Match::State::kCleared || name.isNull()) return;
    const Value hold = hold_.of(match);
    outputs_.hold(name.text(), match.row.time,
                  hold.isNull() ? kUsualHold : std::clamp(hold.duration(), {}, kLongestHold));
  }

 private:
  Outputs& outputs_;
  const Publisher& publisher_;
  NamedArgument name_;
  NamedArgument hold_;
};

Outputs::Outputs(const Setting& tables, ReaderNames& readers, const Calendar& calendar,
                 Results& results, Counters& counters)
    : calendar_(calendar), results_(results), unknown_(counters["outputs.dropped.unknown_name"]) {
  for (const Setting& table : tables.namedEntries()) {
    table.allowOnly({"port", "group", "priority", "safe", "active_low"});
    Output output{table.name(),
                  table["port"].parsedBy([&](auto& text) { return readers.port(text); })};
    if (const auto given = table["group"]) output.group = given.text();
    if (const auto given = table["priority"]) output.priority = given.integer(-1000, 1000);
    if (const auto given = table["safe"]) output.safe_on = given.choice({"off", "on"}) == 1;
    if (const auto given = table["active_low"]) output.active_low = given.boolean();
    output.on = output.safe_on;
    const auto twin = std::ranges::find(outputs_, output.port, &Output::port);
    if (twin != outputs_.end()) table["port"].fail("is also the port of " + quote(twin->name));
    outputs_.push_back(std::move(output));
  }
}

std::unique_ptr<Emitter> Outputs::makeEmitter(const EmitClause& clause,
                                              const Publisher& publisher) {
  NamedArgument::allowOnly(clause, {"name", "hold"});
  return std::make_unique<OutputEmitter>(clause, *this, publisher);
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
  for (Output& other : outputs_) other.driven |= &other == output || other.sharesGroupWith(*output);
  switchAt(now);
}

bool Outputs::shouldBeOn(const Output& output, Time now) const {
  if (!output.driven) return output.safe_on;
  return output.active_until > now && std::ranges::none_of(outputs_, [&](const Output& rival) {
           return rival.sharesGroupWith(output) && rival.active_until > now &&
                  rival.priority > output.priority;
         });
}

void Outputs::switchAt(Time now) {
  // Off before on, so that red and green are never lit together.
  for (const bool state : {false, true}) {
    for (Output& output : outputs_) {
      if (output.on != state && shouldBeOn(output, now) == state) set(output, state, now);
    }
  }
  next_deadline_ = kNever;
  for (const Output& output : outputs_) {
    if (output.active_until > now) next_deadline_ = std::min(next_deadline_, output.active_until);
  }
}

void Outputs::makeAllSafe(Time now) {
  for (Output& output : outputs_) {
    output.driven = false;
    output.active_until = kLongAgo;
    output.on.reset();
  }
  switchAt(now);
}

void Outputs::takeOver(Outputs& old, Time now) {
  old.advanceTo(now);
  for (Output& before : old.outputs_) {
    if (std::ranges::find(outputs_, before.port, &Output::port) == outputs_.end()) {
      old.set(before, before.safe_on, now);
    }
  }
  for (Output& output : outputs_) {
    output.on.reset();
    const Output* before = old.find(output.name);
    if (before == nullptr) continue;
    output.driven = before->driven;
    output.active_until = before->active_until;
    if (before->port == output.port && before->active_low == output.active_low) {
      output.on = before->on;
    }
  }
  // A newcomer to a group that is in use must not be lit beside the winner.
  for (Output& output : outputs_) {
    output.driven |= std::ranges::any_of(outputs_, [&](const Output& other) {
      return other.driven && other.sharesGroupWith(output);
    });
  }
  old.outputs_.clear();
  old.next_deadline_ = kNever;
  switchAt(now);
}

void Outputs::set(Output& output, bool state, Time now) {
  output.on = state;
  results_.onOutput(calendar_.toUtc(now),
                    {output.name, output.port, state, state != output.active_low});
}

}  // namespace edge
