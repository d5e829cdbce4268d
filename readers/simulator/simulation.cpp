#include "readers/simulator/simulation.h"

#include <algorithm>

#include "readers/simulator/scenario.h"

namespace edge::readers::simulator {
namespace {

/// The readers go on this long after the last movement, so that every fact is over.
constexpr Duration kRunOut = kFactMargin + 2s;

}  // namespace

Simulation::Simulation(const Options& options)
    : stage_(mixBits(options.seed)),
      last_start_(options.duration ? kStart + *options.duration : kNever) {
  for (Activity& activity : setUpScenario(options.scenario, stage_)) {
    planners_.push_back({std::move(activity), kStart});
  }
  for (const Station& station : layout().stations) {
    const auto id = static_cast<ReaderId>(readers_.size());
    readers_.emplace_back(id, station, stage_.random.next(), kStart);
  }
}

void Simulation::plan() {
  const Time horizon = tick_.time + Interrogator::kLookAhead;
  for (Planner& planner : planners_) {
    if (planner.due > horizon) continue;
    planner.due = planner.activity(horizon);
    declareContents();
  }
  std::erase_if(planners_, [&](const Planner& it) { return it.due >= last_start_; });
  if (planners_.empty() && end_ == kNever) findEnd();
}

void Simulation::declareContents() {
  for (Carrier& carrier : stage_.world.carriers) {
    if (!carrier.goods.labelled || carrier.declared) continue;
    carrier.declared = true;
    TableChange& change = tick_.contents.emplace_back(TableChange{tick_.time, "contents"});
    const std::vector<Tag>& tags = carrier.goods.tags;
    for (const Tag& child : std::span(tags).subspan(1)) {
      change.rows.push_back(
          {{"child", Value::ofEpc(child.epc)}, {"parent", Value::ofEpc(tags.front().epc)}});
    }
  }
}

void Simulation::findEnd() {
  Time still = tick_.time;
  for (const Carrier& carrier : stage_.world.carriers) still = std::max(still, carrier.track.end());
  end_ = still + kRunOut;
}

const Tick* Simulation::next() {
  if (tick_.time >= end_) return nullptr;
  tick_.time += kTickLength;
  tick_.reads.clear();
  tick_.inputs.clear();
  tick_.contents.clear();
  tick_.facts.clear();

  plan();
  for (Interrogator& reader : readers_) {
    reader.advanceTo(tick_.time, stage_.world, tick_.reads, tick_.inputs);
  }
  if (tick_.time < end_) {
    stage_.world.retire(tick_.time, tick_.facts);
  } else {
    for (Carrier& carrier : stage_.world.carriers) carrier.moveOn(tick_.time);
    stage_.world.retire(kNever, tick_.facts);
  }
  return &tick_;
}

}  // namespace edge::readers::simulator
