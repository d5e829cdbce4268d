#include "rules/running_rule.h"

#include <algorithm>

#include "rules/operators/batches.h"
#include "rules/operators/delay.h"
#include "rules/operators/distinct.h"
#include "rules/operators/join_side.h"
#include "rules/operators/sliding_window.h"
#include "rules/operators/subquery.h"
#include "rules/patterns/matcher.h"

namespace edge::rules {

RunningRule::RunningRule(const plan::Rule& plan, const Schema& row, Rank rank, Services& services,
                         Tables& tables, EmitTargets& targets)
    : plan_(plan),
      width_(row.fields.size()),
      tables_(tables),
      status_(plan, row.name, rank, services) {
  output_ = &add<Output>(plan, width_, status_, tables, targets);
  ResultSink* output = output_;
  if (plan.distinct) output = &add<Distinct>(width_, *plan.distinct, status_, *output);
  for (const plan::Select& select : plan.selects) {
    Frame& frame = frames_.emplace_back(select.sources.size(), services.timers.now(),
                                        services.calendar, status_);
    frame.nested.resize(select.subqueries.size() + select.folds.size());
    buildSelect({select, frame, static_cast<std::uint32_t>(frames_.size())}, *output);
  }
}

std::string RunningRule::save() const {
  StateWriter out(status_.now());
  status_.save(out);
  for (const auto& part : parts_) part->save(out);
  return out.take();
}

void RunningRule::restore(std::string_view saved, std::span<const PlaceId> places) {
  StateReader in(saved, status_.now(), places);
  status_.restore(in);
  for (const auto& part : parts_) part->restore(in);
  if (!in.atEnd()) ArchiveReader::failAsDamaged();
}

void RunningRule::confirmAlarms() {
  if (alarm_ == nullptr) return;
  alarm_->forEachRaised([this](const Result& raise) { output_->confirm(raise); });
}

void RunningRule::buildSelect(const Building& building, ResultSink& output) {
  const plan::Select& select = building.select;
  for (const plan::Subquery& subquery : select.subqueries) buildSubquery(building, subquery);

  ResultSink& results =
      select.distinct ? add<Distinct>(width_, *select.distinct, status_, output) : output;
  Stage* stage = nullptr;
  if (select.alarm) {
    stage = alarm_ = &add<Alarm>(select, plan_.stream, width_ - 1, status_, results);
  } else {
    stage = &add<Projection>(select, plan_.stream, status_, results);
  }
  stage = &filtered(select.having, *stage);
  const bool in_window = select.grouping && select.groupWindow().exists();
  stage = in_window ? &groupedByWindow(building, *stage) : &groupedByEvent(building, *stage);
  if (select.alarm && alarm_->isPolled()) stage = &add<WholeEvent<Alarm>>(*stage, *alarm_);
  stage = &filtered(select.before, *stage);

  if (select.pattern) {
    buildPattern(building, *stage);
  } else if (select.join) {
    buildStreamJoin(building, *stage);
  } else {
    to_feed_.emplace_back(plan::kFirstSlot, &add<Scan>(plan::kFirstSlot, building.frame, *stage));
  }
  std::ranges::sort(to_feed_, {}, [](const auto& entry) { return entry.first; });
  for (const auto& [slot, sink] : std::exchange(to_feed_, {})) feed(building, slot, *sink);
}

void RunningRule::buildSubquery(const Building& building, const plan::Subquery& subquery) {
  auto& last = add<Subquery>(subquery, status_.memory());
  building.frame.nested[subquery.position] = &last;
  // An aggregate of no rows is still a row, so here even the first terms come before the groups.
  Stage& having = filtered(subquery.having, last);
  if (!subquery.grouping)
    return last.setFirstStage(filtered(subquery.before, joined(building, subquery.probes, having)));
  auto& groups = add<EventGroups>(*subquery.grouping, status_, having);
  last.setFirstStage(add<WholeEvent<EventGroups>>(
      filtered(subquery.before, joined(building, subquery.probes, groups)), groups));
}

Stage& RunningRule::filtered(const Expressions& terms, Stage& next) {
  return terms.empty() ? next : add<Filter>(terms, next);
}

Stage& RunningRule::joined(const Building& building, std::span<const plan::Probe> probes,
                           Stage& next) {
  if (probes.empty()) return next;
  Stage& rest = joined(building, probes.subspan(1), next);
  const plan::Probe& probe = probes[0];
  const plan::Source& source = building.select.sources[probe.slot];
  if (source.kind == plan::Source::Kind::kList)
    return add<ListLookup>(probe, source, status_, rest);
  if (source.kind == plan::Source::Kind::kTable) {
    return add<TableLookup>(probe, source, tables_[source.table], status_, rest);
  }
  auto& window = add<StreamWindow>(source, source.window, status_);
  to_feed_.emplace_back(probe.slot, &window);
  return add<WindowLookup>(probe, source, window, status_, rest);
}

Stage& RunningRule::groupedByEvent(const Building& building, Stage& next) {
  const plan::Select& select = building.select;
  if (!select.grouping) return joined(building, select.probes, next);
  auto& groups = add<EventGroups>(*select.grouping, status_, next);
  return add<WholeEvent<EventGroups>>(joined(building, select.probes, groups), groups);
}

Stage& RunningRule::groupedByWindow(const Building& building, Stage& next) {
  const plan::Select& select = building.select;
  if (select.groupWindow().session_gap > 0us) {
    return joined(building, select.probes,
                  add<SessionWindow>(select, building.frame, status_, next));
  }
  if (select.removal == Removal::kNever) {
    return joined(building, select.probes,
                  add<TumblingWindow>(select, building.frame, status_, next));
  }
  auto& window = add<SlidingWindow>(select, building.frame, status_, next);
  if (select.probes.empty()) return window;
  return add<WholeEvent<SlidingWindow>>(joined(building, select.probes, window), window);
}

void RunningRule::buildStreamJoin(const Building& building, Stage& next) {
  const plan::StreamJoin& join = *building.select.join;
  const auto& sources = building.select.sources;
  std::vector<StreamWindow*> windows(sources.size());
  for (const auto& side : join.sides) {
    windows[side.slot] = &add<StreamWindow>(sources[side.slot], sources[side.slot].window, status_);
  }
  Stage& pairs = join.kind == JoinKind::kAnti ? add<Discard>() : next;
  for (const auto& [slot, probes, preserved] : join.sides) {
    Lookup* first = nullptr;
    for (std::size_t left = probes.size(); left > 0; --left) {
      const plan::Probe& probe = probes[left - 1];
      first = &add<WindowLookup>(probe, sources[probe.slot], *windows[probe.slot], status_,
                                 first != nullptr ? *first : pairs);
    }
    auto& side = add<JoinSide>(slot, *windows[slot], *first, building.frame);
    if (preserved) side.keepUnmatched(probes[0].slot, *windows[probes[0].slot], next);
    to_feed_.emplace_back(slot, &side);
  }
}

void RunningRule::buildPattern(const Building& building, Stage& next) {
  static const Expressions no_terms;
  for (const auto& input : add<Matcher>(building.select, building.frame, status_, next).inputs()) {
    subscribe(building, input->stream(), *input,
              {no_terms, plan::kFirstSlot, building.frame, input->choices()});
  }
}

void RunningRule::feed(const Building& building, Slot slot, EventSink& sink) {
  const plan::Source& source = building.select.sources[slot];
  if (source.kind == plan::Source::Kind::kClock)
    return tickers_.push_back(&add<Ticker>(source.period, status_, sink));
  subscribe(building, source.stream, source.delay > 0us ? add<Delay>(source, status_, sink) : sink,
            {source.filter, slot, building.frame});
}

void RunningRule::subscribe(const Building& building, StreamId stream, EventSink& sink,
                            Interest interest) {
  // By SELECT and then by slot, so a row sees only earlier events in the windows that it searches.
  const auto order =
      static_cast<std::uint32_t>(building.number * (kMostSources + 1) + interest.slot);
  status_.services().dispatcher.routeOf(stream).subscribe({status_.rank(), order, &sink},
                                                          std::move(interest));
}

}  // namespace edge::rules
