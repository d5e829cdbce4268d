#pragma once

#include <functional>

#include "rules/operators/stage.h"
#include "rules/runtime/rule_status.h"
#include "rules/state/row_store.h"

namespace edge::rules {

/// The recent events of one stream, for joins, subqueries and NOT to search.
class StreamWindow final : public Inlet {
 public:
  StreamWindow(const plan::Source& source, WindowShape shape, RuleStatus& rule);

  RowStore& store() { return store_; }

  /// `handler` is given each event that leaves without having been matched.
  void onUnmatched(std::function<void(const Event&)> handler) {
    on_unmatched_ = std::move(handler);
  }

  void onEvent(const Event& event) override { add(event, 0, false); }
  void add(const Event& event, std::uint64_t serial, bool matched);

  /// Whether it may have lacked events at some moment since `time`.
  bool doubtedSince(Time time) const {
    return rule_.impairedSince(source_.stream, time - span() - source_.delay);
  }

  void save(StateWriter& out) const override;
  void restore(StateReader& in) override;

 private:
  Duration span() const { return shape_.span(); }
  void leave(Row& row);
  void expire();

  const plan::Source& source_;
  WindowShape shape_;
  RuleStatus& rule_;
  Budget& budget_;
  RowStore store_;
  RowStore::Index partitions_{};
  std::function<void(const Event&)> on_unmatched_;
  Timer timer_;
};

}  // namespace edge::rules
