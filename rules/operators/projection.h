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
  Event project(Frame& frame) { return project(frame, rests_on_silence_); }
  Event project(Frame& frame, bool rests_on_silence) {
    const Origin& origin = frame.origin;
    Event row{stream_, origin.place, false, frame.now, origin.start, origin.end, columns_(frame)};
    if (replaces_times_) replaceTimes(row, frame);
    row.start = std::min(row.start, row.end);
    // Only now, as a subquery among the columns can cast doubt.
    row.uncertain =
        frame.origin.uncertain || rule_.lostState() || (rests_on_silence && spansOutage(frame));
    return row;
  }

 private:
  /// Whether the window of the frame's group may be lacking events.
  bool spansOutage(const Frame& frame) const {
    return rule_.impairedSince(windowed_,
                               (range_ > 0us ? frame.now - range_ : frame.origin.start) - delay_);
  }
  void replaceTimes(Event& row, Frame& frame) const;

  const plan::Select& select_;
  RuleStatus& rule_;
  StreamId stream_;
  bool replaces_times_;
  bool rests_on_silence_;
  /// Of the first source.
  StreamId windowed_;
  Duration range_;
  Duration delay_;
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
