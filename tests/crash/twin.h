#pragma once

#include <string>
#include <utility>
#include <vector>

#include "edge-agent/pipeline/journal.h"
#include "edge-agent/pipeline/rule_set.h"

namespace edge::crash {

/// The site's rules in a run that never crashes. It is given the whole committed journal, and uses
/// no snapshot and none of the agent's recovery.
class Twin final : private JournalSkimmer, private Results {
 public:
  Twin(const Site& site, std::vector<Place> places);

  /// Gives the messages that the chunk causes.
  std::vector<Message> follow(std::string_view chunk);

  const rules::Engine& engine() { return rules_.engine(); }

 private:
  void onEvent(const Event& event, const Catalog& catalog) override;
  void onTableChange(const TableChange& change) override;
  void onImpaired(Time time, const Impaired& impaired) override;
  void onStart(Time time) override { rules_.skipTo(time); }
  void onCalendar(Time time, const Calendar& calendar) override;
  void onReached(Time time) override { rules_.advanceTo(time); }

  void onMessage(Time /*time*/, Message message) override {
    messages_.push_back(std::move(message));
  }
  void onOutput(Time /*time*/, const OutputChange& /*change*/) override {}
  void onProblem(std::string_view /*line*/) override {}

  std::vector<Place> places_;
  ReaderNames readers_;
  Calendar calendar_;
  Counters counters_;
  Publisher publisher_;
  RaisedAlerts raised_;
  RuleSet rules_;
  std::vector<Message> messages_;
};

/// Equal state gives equal bytes.
std::string stateOf(const rules::Engine& engine);

}  // namespace edge::crash
