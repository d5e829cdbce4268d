#include "edge-agent/commission/listener.h"

#include <algorithm>
#include <utility>

#include "edge-agent/commission/hearing.h"

namespace edge::commission {
namespace {

/// Minutes of one tag, as a step may be left open over lunch.
constexpr std::size_t kMostKeptOfStep = 20'000;
constexpr std::size_t kMostTagsInCensus = 100'000;

template <typename Item>
void keepLatest(std::deque<Item>& kept, const Item& item) {
  if (kept.size() == kMostKeptOfStep) kept.pop_front();
  kept.push_back(item);
}

template <typename Item>
std::vector<Item> sortedSince(const std::deque<Item>& kept, Time time) {
  std::vector<Item> items;
  std::ranges::copy_if(kept, std::back_inserter(items),
                       [time](const Item& item) { return item.time >= time; });
  std::ranges::stable_sort(items, {}, &Item::time);
  return items;
}

}  // namespace

void Listener::begin(Time start, Epc tag) {
  start_ = start;
  tag_ = std::move(tag);
  census_.clear();
  reads_.clear();
  inputs_.clear();
}

Outcome Listener::outcomeSince(Time time) const {
  return {.reads = sortedSince(reads_, time), .inputs = sortedSince(inputs_, time)};
}

bool Listener::hasCaughtUp(ReaderId reader, Time time) const {
  const auto found = progress_.find(reader);
  return found != progress_.end() && found->second >= time;
}

void Listener::onReads(std::span<const Read> reads) {
  for (const Read& read : reads) {
    if (read.time < start_) continue;
    if (!tag_.empty()) {
      if (read.epc == tag_) keepLatest(reads_, read);
    } else if (census_.size() < kMostTagsInCensus || census_.contains(read.epc)) {
      notePeak(census_[read.epc], {read.reader, read.antenna}, strengthOf(read));
    }
  }
}

void Listener::onObservation(const Observation& observation) {
  if (const auto* input = std::get_if<Input>(&observation)) {
    if (input->time >= start_) keepLatest(inputs_, *input);
  } else if (const auto* health = std::get_if<Health>(&observation)) {
    const bool is_up = health->state != Health::kDown;
    if (std::exchange(is_up_[health->source], is_up) && !is_up) losses_[health->source] = *health;
  }
}

}  // namespace edge::commission
