#include "rules/operators/projection.h"

namespace edge::rules {

Projector::Projector(const plan::Select& select, StreamId stream, RuleStatus& rule)
    : select_(select),
      rule_(rule),
      stream_(stream),
      replaces_times_(select.start || select.end),
      rests_on_silence_(select.rests_on_silence),
      windowed_(select.sources[plan::kFirstSlot].stream),
      range_(select.groupWindow().range),
      delay_(select.sources[plan::kFirstSlot].delay),
      columns_(select.columns) {}

void Projector::replaceTimes(Event& row, Frame& frame) const {
  const auto replace = [&frame](const std::optional<Expression>& column, Time& time) {
    const Value given = column ? evaluate(*column, frame) : Value();
    if (!given.isNull()) time = given.time();
  };
  replace(select_.start, row.start);
  replace(select_.end, row.end);
}

}  // namespace edge::rules
