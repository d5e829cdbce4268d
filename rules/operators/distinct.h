#pragma once

#include "rules/operators/stage.h"
#include "rules/runtime/rule_status.h"
#include "rules/state/chain.h"
#include "rules/state/key_map.h"

namespace edge::rules {

/// Drops a row when one with the same first `width` columns came less than `horizon` before.
class Distinct final : public ResultSink {
 public:
  Distinct(std::size_t width, Duration horizon, RuleStatus& rule, ResultSink& next);

  void onResult(const Result& result) override;

  void save(StateWriter& out) const override;
  void restore(StateReader& in) override;

 private:
  struct Seen : Keyed {
    Link<Seen> link;
    Time until;
  };

  void forget();

  std::size_t width_;
  Duration horizon_;
  RuleStatus& rule_;
  ResultSink& next_;
  Budget& budget_;
  KeyMap<Seen> by_columns_;
  Chain<Seen, &Seen::link> by_age_;
  Timer timer_;
};

}  // namespace edge::rules
