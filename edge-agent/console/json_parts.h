#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "core/value_json.h"
#include "edge-agent/api/route.h"
#include "edge-agent/console/watcher.h"

/// The pieces that several views share.
namespace edge::console {

/// The part of a list that a request asks for with `offset` and `limit`.
struct Page {
  static constexpr std::size_t kMostItems = 200;

  Page(const api::Request& request, std::size_t usual_limit);

  template <typename Item>
  std::span<const Item> of(const std::vector<Item>& items) const {
    const std::size_t first = std::min(offset, items.size());
    return std::span(items).subspan(first, std::min(limit, items.size() - first));
  }

  std::size_t end() const { return offset + limit; }

  std::size_t offset;
  std::size_t limit;
};

Json textOrNull(std::string_view text);
/// To `decimals` places, so that a float does not print its noise.
double rounded(double number, int decimals);

/// `epc`, which any request takes back, and `uri`, which people read.
Json tagJson(const Epc& epc);
Json antennaJson(const Antenna& antenna);
Json loadJson(const LoadRecord& load, const Calendar& calendar);
/// Without its reads.
Json verdictJson(const VerdictRecord& verdict, const Calendar& calendar);
/// A series for each antenna, whose points are seconds from `origin` and dBm.
Json seriesJson(std::span<const Echo> echoes, Time origin, const Antennas& antennas);

/// The records in one list of `portal`, or of every portal when that is empty. The first `sorted`
/// of them are the latest, in order.
template <typename Record>
std::vector<const Record*> latestOf(const Watcher& watcher, Recent<Record> PortalLog::* list,
                                    std::string_view portal, std::size_t sorted) {
  std::vector<const Record*> records;
  for (const auto& [name, log] : watcher.portals()) {
    if (!portal.empty() && name != portal) continue;
    for (const Record& record : (log.*list).items()) records.push_back(&record);
  }
  const auto is_later = [](const Record* one, const Record* other) {
    return one->end != other->end ? one->end > other->end : std::less<>()(one, other);
  };
  const auto count = static_cast<std::ptrdiff_t>(std::min(sorted, records.size()));
  std::ranges::partial_sort(records, records.begin() + count, is_later);
  return records;
}

}  // namespace edge::console
