#include "edge-agent/console/past.h"

#include <ranges>

#include "core/log.h"
#include "edge-agent/journal/decoder.h"

namespace edge::console {
namespace {

class EventGatherer final : public JournalSkimmer {
 public:
  explicit EventGatherer(const Walk& walk) : walk_(walk) {}

  void onEvent(const Event& event, const Catalog& /*catalog*/) override {
    if (event.time < walk_.before && walk_.wants(event))
      events.push_back(OwnedEvent::copyOf(event));
  }

  std::vector<OwnedEvent> events;

 private:
  const Walk& walk_;
};

}  // namespace

std::optional<Time> walkBack(const Site& site, const Walk& walk,
                             const std::function<bool(const Event&)>& visit) {
  const Catalog catalog;
  store::HistoryReader history({site.data_dir});
  auto chunks = history.newestFirst(walk.before);
  std::size_t bytes = 0;
  // Set once the walk is to end. Only more events of this very time are still shown.
  std::optional<Time> last;
  while (const auto chunk = chunks.next()) {
    if (last && chunk->last < *last) return last;
    EventGatherer gatherer(walk);
    try {
      journal::decode(chunk->bytes, catalog, gatherer);
    } catch (const Error& error) {
      log::warning("the console passed over a piece of the journal: {}", error.what());
    }
    for (const auto& event : gatherer.events | std::views::reverse) {
      if (last && event.time < *last) return last;
      if (!visit(event.view())) last = event.time;
    }
    bytes += chunk->bytes.size();
    const bool tired = bytes >= walk.most_bytes || walk.stop.stop_requested();
    if (tired && !last && chunk->first < walk.before) last = chunk->first;
  }
  return std::nullopt;
}

}  // namespace edge::console
