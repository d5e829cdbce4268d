#include "edge-agent/commission/rehearsal.h"

#include <fmt/format.h>

#include "cleaning/cleaner.h"

namespace edge::commission {
namespace {

/// Cleaning is wary of what it hears just after a start, and slow to give up on a tag.
constexpr Duration kQuietAroundWalk = 1min;
/// Of `direction` in a pass, and of `verdict` in evidence.
constexpr std::size_t kConclusionField = 2;

struct Rehearser final : EventSink {
  explicit Rehearser(const Plan& plan)
      : readers(plan.readers),
        cleaner(plan.settings, {readers, counters, *this, [](auto&&...) {}, "walk"}) {}

  void onEvent(const Event& event) override {
    if (event.stream == stream::kEvidence) {
      rehearsal.verdicts[event.place] = event.fields[kConclusionField].text();
    } else if (event.stream == stream::kPass) {
      using enum cleaning::Direction;
      const Value& direction = event.fields[kConclusionField];
      rehearsal.passes[event.place] = direction.isNull()         ? kNone
                                      : direction.text() == "in" ? kIn
                                                                 : kOut;
    }
  }

  ReaderNames readers;
  Counters counters;
  cleaning::Cleaner cleaner;
  Rehearsal rehearsal;
};

}  // namespace

void checkRehearsable(const Plan& plan) { const Rehearser rehearser(plan); }

Rehearsal rehearse(const Plan& plan, const Outcome& walk) {
  if (walk.reads.empty()) return {};
  Rehearser rehearser(plan);
  cleaning::Cleaner& cleaner = rehearser.cleaner;
  cleaner.wantEvidence(true);
  cleaner.onClock({walk.reads.front().time - kQuietAroundWalk, ClockChange::What::kStart});
  auto input = walk.inputs.begin();
  for (const Read& read : walk.reads) {
    while (input != walk.inputs.end() && input->time <= read.time) cleaner.onInput(*input++);
    cleaner.onReads({&read, 1});
  }
  while (input != walk.inputs.end()) cleaner.onInput(*input++);
  cleaner.advanceTo(walk.reads.back().time + kQuietAroundWalk);
  return std::move(rehearser.rehearsal);
}

std::string describePasses(const Plan& plan, const Rehearsal& rehearsal) {
  using enum cleaning::Direction;
  std::vector<std::string> parts;
  parts.reserve(rehearsal.passes.size());
  for (const auto& [portal, way] : rehearsal.passes) {
    const char* which = way == kIn ? " in" : way == kOut ? " out" : "";
    parts.push_back(fmt::format("a pass{} at {}", which, plan.nameOf(portal)));
  }
  return parts.empty() ? "no pass" : fmt::to_string(fmt::join(parts, " and "));
}

}  // namespace edge::commission
