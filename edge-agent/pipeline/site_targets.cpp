#include "edge-agent/pipeline/site_targets.h"

#include <fmt/format.h>

#include "core/text.h"
#include "edge-agent/pipeline/alerts.h"

namespace edge {
namespace {

class EpcisEmitter final : public Emitter {
 public:
  EpcisEmitter(const EmitClause& clause, const epcis::Profile& profile, Publisher& publisher,
               const SiteTargets::PackingSink& on_packing)
      : rule_(clause.rule),
        row_(*clause.row),
        builder_(profile.prepare(clause)),
        publisher_(publisher),
        on_packing_(on_packing) {}

  void emit(const Match& match) override {
    // The end of a condition is no second business event.
    if (match.state == Match::State::kCleared) return;
    if (!publisher_.isMuted()) publish(match);
    if (const auto packing = builder_->packingOf(match)) on_packing_(*packing);
  }

 private:
  void publish(const Match& match) {
    Message event = builder_->build(match, publisher_.nextId());
    const std::string fault = event.fault;
    publisher_.publish(match.row.time, std::move(event));
    if (!fault.empty()) alertInvalidEvent(rule_, row_, match, fault, publisher_);
  }

  std::string rule_;
  const Schema& row_;
  std::unique_ptr<epcis::EventBuilder> builder_;
  Publisher& publisher_;
  const SiteTargets::PackingSink& on_packing_;
};

}  // namespace

std::unique_ptr<Emitter> SiteTargets::bind(const EmitClause& clause) {
  emissions_.push_back({clause.rule, clause.target});
  if (equalsIgnoringCase(clause.target, "Alert")) {
    return makeAlertEmitter(clause, alert_clauses_[clause.rule]++, publisher_, raised_);
  }
  if (equalsIgnoringCase(clause.target, "Output")) return outputs_.makeEmitter(clause, publisher_);
  if (epcis::isEventType(clause.target)) {
    return std::make_unique<EpcisEmitter>(clause, profile_, publisher_, on_packing_);
  }
  std::vector<std::string_view> known(epcis::eventTypes().begin(), epcis::eventTypes().end());
  known.insert(known.end(), {"Alert", "Output"});
  std::string hint = didYouMean(clause.target, known);
  if (hint.empty()) hint = fmt::format("; a rule can emit {}", fmt::join(known, ", "));
  throw Error(clause.where, fmt::format("cannot emit {}{}", quote(clause.target), hint));
}

}  // namespace edge
