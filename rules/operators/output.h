#pragma once

#include <memory>
#include <vector>

#include "rules/operators/stage.h"
#include "rules/runtime/rule_status.h"
#include "rules/runtime/tables.h"

namespace edge::rules {

/// The end of a rule: publishes its rows and carries out its actions.
class Output final : public ResultSink {
 public:
  /// Binds each EMIT to its target. Throws Error.
  Output(const plan::Rule& plan, std::size_t width, RuleStatus& rule, Tables& tables,
         EmitTargets& targets);

  void onResult(const Result& result) override;
  /// Tells the emitters of a raise that still stands.
  void confirm(const Result& raise);

 private:
  struct Action {
    const plan::Action& plan;
    std::vector<Value> arguments;
    std::unique_ptr<Emitter> emitter;
  };

  /// False when its WHEN does not hold.
  bool evaluateArguments(Action& action);
  void act(Action& action, const Match& match);
  void insert(const Action& action, bool uncertain);
  void remove(const Action& action);

  Dispatcher& dispatcher_;
  RuleStatus& rule_;
  bool rests_on_reads_;
  std::size_t width_;
  std::vector<Action> actions_;
  Tables& tables_;
  Frame frame_;
};

}  // namespace edge::rules
