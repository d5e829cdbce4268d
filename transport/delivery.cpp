#include "transport/delivery.h"

#include <algorithm>
#include <utility>

#include "store/writer.h"
#include "transport/lane.h"

namespace edge::transport {
namespace {

/// How long uplinks go on delivering at a stop. The rest is safe in the store.
constexpr Duration kStopGrace = 2s;

void stopLanes(const Delivery::Plan& lanes, Duration grace) {
  const auto deadline = Bell::Clock::now() + grace;
  for (const auto& [name, lane] : lanes) lane->stop(deadline);
  for (const auto& [name, lane] : lanes) lane->join();
}

/// Those of `lanes` that are not also in `others`.
Delivery::Plan lanesOnlyIn(Delivery::Plan lanes, const Delivery::Plan& others) {
  std::erase_if(lanes, [&](const auto& entry) {
    const auto other = others.find(entry.first);
    return other != others.end() && other->second == entry.second;
  });
  return lanes;
}

}  // namespace

Delivery::Delivery(const Setting& uplinks, Context context) : context_(std::move(context)) {
  for (const Setting& entry : uplinks.namedEntries()) {
    lanes_[entry.name()] =
        std::make_shared<Lane>(entry, Uplink::Context{context_.agent_id, context_.on_command});
  }
}

Delivery::~Delivery() {
  if (writer_ == nullptr) return;
  writer_->flush();
  stopLanes(lanes_, kStopGrace);
  writer_->setListener({});
}

bool Delivery::hasUplinks() const { return !lanes_.empty(); }

std::vector<std::string> Delivery::uplinkNames() const {
  std::vector<std::string> names;
  names.reserve(lanes_.size());
  for (const auto& [name, lane] : lanes_) names.push_back(name);
  return names;
}

std::map<std::string, UplinkState> Delivery::uplinkStates() const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, UplinkState> states;
  for (const auto& [name, lane] : lanes_) states[name] = lane->state();
  return states;
}

std::size_t Delivery::connectedUplinks() const {
  const std::lock_guard lock(mutex_);
  return static_cast<std::size_t>(
      std::ranges::count_if(lanes_, [](const auto& entry) { return entry.second->connected(); }));
}

void Delivery::checkNames(std::span<const std::string> known) const {
  for (const auto& [name, lane] : lanes_) lane->selection().checkNames(known);
}

void Delivery::start(store::Writer& writer) {
  for (const auto& [name, lane] : lanes_) lane->prepare();
  writer_ = &writer;
  writer.setListener([this] {
    const std::lock_guard lock(mutex_);
    for (const auto& [name, lane] : lanes_) lane->ring();
  });
  const std::lock_guard lock(mutex_);
  for (const auto& [name, lane] : lanes_) {
    lane->start(writer, writer.position(name), context_.counters, status_);
  }
}

Delivery::Plan Delivery::plan(const Setting& uplinks, std::span<const std::string> known) const {
  Plan planned;
  for (const Setting& entry : uplinks.namedEntries()) {
    // Even for one that stays, so that a fault is told at its line in the new file.
    auto lane =
        std::make_shared<Lane>(entry, Uplink::Context{context_.agent_id, context_.on_command});
    lane->selection().checkNames(known);
    const auto running = lanes_.find(entry.name());
    if (running != lanes_.end() && running->second->table().saysTheSameAs(entry)) {
      lane = running->second;
    } else if (writer_ != nullptr) {
      lane->prepare();
    }
    planned[entry.name()] = std::move(lane);
  }
  return planned;
}

void Delivery::switchTo(Plan plan) {
  const Plan leaving = lanesOnlyIn(lanes_, plan);
  const Plan coming = lanesOnlyIn(plan, lanes_);
  if (leaving.empty() && coming.empty()) return;
  // First, as an uplink and its successor would share a client id or a folder.
  stopLanes(leaving, {});

  const std::lock_guard lock(mutex_);
  lanes_ = std::move(plan);
  if (writer_ == nullptr) return;
  writer_->setUplinks(uplinkNames());
  for (const auto& [name, lane] : coming) {
    const auto before = leaving.find(name);
    // The store may not yet have recorded how far its predecessor came.
    const store::Sequence reached = before != leaving.end() ? before->second->position() : 0;
    lane->start(*writer_, std::max(reached, writer_->position(name)), context_.counters, status_);
  }
}

void Delivery::setStatus(std::string status) {
  status_ = std::move(status);
  for (const auto& [name, lane] : lanes_) lane->setStatus(status_);
}

}  // namespace edge::transport
