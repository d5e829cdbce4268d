#include "rules/workers/strand.h"

namespace edge::rules::workers {
namespace {

class Relay final : public Emitter {
 public:
  /// `ledger` may be null.
  Relay(Emitter& emitter, Ledger* ledger) : emitter_(emitter), ledger_(ledger) {}

  void emit(const Match& match) override {
    if (ledger_ == nullptr) return emitter_.emit(match);
    ledger_->onMatch(emitter_, match);
  }
  void confirm(const Match& raise) override { emitter_.confirm(raise); }

 private:
  Emitter& emitter_;
  Ledger* ledger_;
};

}  // namespace

Emitter& Emitters::of(const EmitClause& clause) {
  std::unique_ptr<Emitter>& emitter = bound_[&clause];
  if (!emitter) emitter = targets_.bind(clause);
  return *emitter;
}

Strand::Strand(const Context& context, std::span<const std::size_t> positions, bool keeps_zones,
               bool is_alone)
    : services{context.program, context.calendar, context.counters,
               is_alone ? context.problems
                        : [this](std::string_view line) { ledger.onProblem(line); },
               context.stopwatch},
      tables(services),
      zone_tables(tables, services, keeps_zones),
      emitters_(context.emitters),
      is_alone_(is_alone) {
  ledger.follow(services.timers.now());
  for (const std::size_t position : positions) {
    const plan::Rule& rule = context.program.rules[position];
    rules.emplace_back(rule, context.catalog[rule.stream], static_cast<Rank>(position + 1),
                       services, tables, static_cast<EmitTargets&>(*this));
  }
  for (std::size_t stream = 0; stream < context.catalog.size(); ++stream) {
    services.dispatcher.routeOf(static_cast<StreamId>(stream)).buildIndexes();
  }
}

std::unique_ptr<Emitter> Strand::bind(const EmitClause& clause) {
  return std::make_unique<Relay>(emitters_.of(clause), is_alone_ ? nullptr : &ledger);
}

}  // namespace edge::rules::workers
