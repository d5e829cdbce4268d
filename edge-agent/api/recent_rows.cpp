#include "edge-agent/api/recent_rows.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace edge::api {

void RecentRows::Ring::onEvent(const Event& event) {
  if (rows.size() < kKept) return rows.push_back(OwnedEvent::copyOf(event));
  rows[oldest].assign(event);
  oldest = (oldest + 1) % kKept;
}

std::vector<OwnedEvent> RecentRows::of(const std::string& rule) const {
  const Ring& ring = rings_.at(rule);
  std::vector<OwnedEvent> rows;
  std::ranges::rotate_copy(ring.rows, ring.rows.begin() + static_cast<std::ptrdiff_t>(ring.oldest),
                           std::back_inserter(rows));
  return rows;
}

void RecentRows::onSetUp(const Site& /*site*/, Pipeline& pipeline) {
  auto former = std::exchange(rings_, {});
  for (const rules::RuleStats& rule : pipeline.engine().stats()) {
    const auto stream = pipeline.catalog().find(rule.name);
    if (!stream) continue;
    std::string shape(rule.text);
    for (const Field& field : pipeline.catalog()[*stream].fields) shape += ' ' + field.name;

    Ring& ring = rings_[rule.name];
    if (former[rule.name].shape == shape) ring = std::move(former[rule.name]);
    ring.shape = std::move(shape);
    pipeline.listen(*stream, ring);
  }
}

}  // namespace edge::api
