#include "rules/operators/projection.h"

namespace edge::rules {
namespace {

bool areNeighbours(const Expressions& columns) {
  for (std::size_t position = 0; position < columns.size(); ++position) {
    const Expression& column = columns[position];
    if (!column.isFieldOf(columns[0].slot) || column.position != columns[0].position + position) {
      return false;
    }
  }
  return !columns.empty();
}

}  // namespace

Projector::Projector(const plan::Select& select, StreamId stream, RuleStatus& rule)
    : select_(select),
      rule_(rule),
      stream_(stream),
      borrows_(areNeighbours(select.columns)),
      replaces_times_(select.start || select.end),
      values_(select.columns.size()) {}

void Projector::replaceTimes(Event& row, Frame& frame) const {
  const auto replace = [&frame](const std::optional<Expression>& column, Time& time) {
    const Value given = column ? evaluate(*column, frame) : Value();
    if (!given.isNull()) time = given.time();
  };
  replace(select_.start, row.start);
  replace(select_.end, row.end);
}

}  // namespace edge::rules
