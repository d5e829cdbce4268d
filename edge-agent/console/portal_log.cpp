#include "edge-agent/console/portal_log.h"

#include <algorithm>

#include "edge-agent/console/fields.h"

namespace edge::console {
namespace {

/// How the tag was heard just before is part of the story.
constexpr Duration kLeadIn = 2s;
constexpr std::size_t kMostEchoes = 160;

}  // namespace

std::span<const Value> itemsOf(const Value& list) {
  return list.isNull() ? std::span<const Value>() : list.list();
}

LoadRecord::LoadRecord(const Event& event)
    : id(event.fields[field::load::kId]),
      portal(event.fields[field::load::kPortal]),
      direction(event.fields[field::load::kDirection]),
      epcs(event.fields[field::load::kEpcs]),
      inferred_epcs(event.fields[field::load::kInferredEpcs]),
      confidence(event.fields[field::load::kConfidence]),
      partial(event.fields[field::load::kPartial].boolean()),
      uncertain(event.uncertain),
      start(event.start),
      end(event.end) {}

std::size_t LoadRecord::bytes() const {
  return 2 * sizeof(LoadRecord) + itemsOf(epcs).size_bytes() + itemsOf(inferred_epcs).size_bytes();
}

PassRecord::PassRecord(const Event& event)
    : epc(event.fields[field::pass::kEpc].epc()),
      direction(event.fields[field::pass::kDirection]),
      load_id(event.fields[field::pass::kLoadId]),
      confidence(event.fields[field::pass::kConfidence]),
      crossing(event.end) {}

VerdictRecord::VerdictRecord(std::uint64_t serial, const Event& event, const ReadLog& reads)
    : id(serial),
      epc(event.fields[field::evidence::kEpc].epc()),
      portal(event.fields[field::evidence::kPortal]),
      verdict(event.fields[field::evidence::kVerdict]),
      load_id(event.fields[field::evidence::kLoadId]),
      read_count(event.fields[field::evidence::kReads].integer()),
      start(event.start),
      end(event.end),
      decided(event.time) {
  reads.find(epc, start - kLeadIn, echoes);
  std::ranges::sort(echoes, {}, &Echo::time);
  if (echoes.empty() || echoes.front().time > start + (end - start) / 4) {
    echoes.clear();
    const auto lists = event.fields.subspan(field::evidence::kOffsets, 3);
    outline.assign(lists.begin(), lists.end());
  }
  thin(echoes, kMostEchoes);
  echoes.shrink_to_fit();
}

std::size_t VerdictRecord::bytes() const {
  std::size_t total = sizeof(VerdictRecord) + 64 + echoes.size() * sizeof(Echo);
  for (const Value& list : outline) total += 64 + itemsOf(list).size_bytes();
  return total;
}

void PortalLog::setBudget(std::size_t bytes) {
  counted.setBudget(bytes / 2);
  left_out.setBudget(bytes / 4);
  passes.setBudget(bytes / 8);
  loads.setBudget(bytes / 32 * 3);
  trigger_changes.setBudget(bytes / 32);
}

}  // namespace edge::console
