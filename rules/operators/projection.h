#pragma once

#include <algorithm>

#include "rules/expression/row_maker.h"
#include "rules/operators/stage.h"
#include "rules/runtime/rule_status.h"

namespace edge::rules {

/// Evaluates a SELECT's columns.
class Projector {
 public:
  Projector(const plan::Select& select, StreamId stream, RuleStatus& rule);

  /// Its fields last until the next call, or until the frame's rows go.
  Event project(Frame& frame) {
    const Origin& origin = frame.origin;
    Event row{stream_, origin.place, false, frame.now, origin.start, origin.end, columns_(frame)};
    if (replaces_times_) replaceTimes(row, frame);
    row.start = std::min(row.start, row.end);
    // Only now, as a subquery among the columns can cast doubt.
    row.uncertain = frame.origin.uncertain || rule_.lostState();
    return row;
  }

 private:
  void replaceTimes(Event& row, Frame& frame) const;

  const plan::Select& select_;
  RuleStatus& rule_;
  StreamId stream_;
  bool replaces_times_;
  RowMaker columns_;
};

class Projection final : public Stage {
 public:
  Projection(const plan::Select& select, StreamId stream, RuleStatus& rule, ResultSink& next)
      : projector_(select, stream, rule), next_(next) {}

  void onRow(Frame& frame) override { next_.onResult({projector_.project(frame), frame.key}); }

 private:
  Projector projector_;
  ResultSink& next_;
};

}  // namespace edge::rules
