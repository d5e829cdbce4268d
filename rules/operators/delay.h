#pragma once

#include "rules/operators/stage.h"
#include "rules/runtime/rule_status.h"
#include "rules/state/row_store.h"

namespace edge::rules {

/// Holds each event back for its source's DELAY.
class Delay final : public Inlet {
 public:
  Delay(const plan::Source& source, RuleStatus& rule, EventSink& next);

  void onEvent(const Event& event) override;

  void save(StateWriter& out) const override;
  void restore(StateReader& in) override;

 private:
  void release();

  const plan::Source& source_;
  RuleStatus& rule_;
  EventSink& next_;
  Budget& budget_;
  RowStore held_;
  Timer timer_;
};

}  // namespace edge::rules
