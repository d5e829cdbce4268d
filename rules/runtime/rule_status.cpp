#include "rules/runtime/rule_status.h"

#include <fmt/core.h>

namespace edge::rules {

RuleStatus::RuleStatus(const plan::Rule& rule, std::string name, Rank rank, Services& services)
    : services_(services),
      rank_(rank),
      rule_(rule),
      name_(std::move(name)),
      faults_(services.counters["rules.faults"]),
      dropped_(services.counters["rules.dropped.memory"]) {}

Budget& RuleStatus::newBudget() {
  shares_.emplace_back();
  for (Budget& share : shares_) share.limit = rule_.memory / shares_.size();
  return shares_.back();
}

Budget& RuleStatus::newPassingBudget() { return passing_.emplace_back(Budget{0, rule_.memory}); }

std::size_t RuleStatus::stateSize() const {
  std::size_t total = 0;
  for (const Budget& share : shares_) total += share.used;
  return total;
}

void RuleStatus::noteDropped(Duration span) {
  // Once for each spell, but not more often than a person can use.
  constexpr Duration kQuietSpell = 10min;
  dropped_.add();
  ++drops_;
  if (now() - lossy_until_ > kQuietSpell) {
    services_.problems(
        Error(rule_.where, fmt::format("rule {} has used up its MEMORY of {} KB and is dropping "
                                       "state; its rows are uncertain meanwhile",
                                       name_, rule_.memory >> 10))
            .what());
  }
  doubtFor(span);
}

void RuleStatus::doubtFor(Duration span) {
  lossy_until_ = std::max(lossy_until_, now() + std::max(span, 1us));
  services_.impairments.setLossy(rule_.stream, lossy_until_);
}

void RuleStatus::noteBlindUntil(Time time, Time lossy_until) {
  blind_until_ = std::max(blind_until_, time);
  services_.impairments.setLossy(rule_.stream, lossy_until);
}

bool RuleStatus::mayQueue(std::span<const Value> fields) {
  constexpr std::size_t kRowOverhead = 128;
  effort().bytes_queued += kRowOverhead + fields.size_bytes() + weightOf(fields);
  if (effort_.bytes_queued <= rule_.memory) return true;
  noteDropped(0us);
  return false;
}

bool RuleStatus::giveUp(const Location& where) {
  if (effort_.rows_tried == kMostRowsTried + 1) {
    onFault(where, fmt::format("gave up after trying {} rows for one event", kMostRowsTried));
    doubtFor(0us);
  }
  return false;
}

void RuleStatus::onFault(const Location& where, std::string_view what) {
  constexpr int kMostTold = 5;
  faults_.add();
  if (faults_told_ == kMostTold) return;
  const bool is_last = ++faults_told_ == kMostTold;
  services_.problems(Error(where, fmt::format("in rule {}: {}{}", name_, what,
                                              is_last ? " (further faults are only counted)" : ""))
                         .what());
}

}  // namespace edge::rules
