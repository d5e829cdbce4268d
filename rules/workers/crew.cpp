#include "rules/workers/crew.h"

#include <algorithm>
#include <utility>

namespace edge::rules::workers {
namespace {

std::string savedPart(const auto& part) {
  ArchiveWriter out;
  part.save(out);
  return out.take();
}

void restorePart(auto& part, const std::string& saved) {
  ArchiveReader in(saved);
  part.restore(in);
}

}  // namespace

Crew::Crew(Strand::Context context, std::size_t places, std::function<void(Time)> on_reached)
    : context_(std::move(context)),
      groups_(groupsOf(context_.program, context_.catalog)),
      listeners_(context_.catalog.size()),
      audience_{{[this](const Event& event) {
                   for (EventSink* listener : listeners_[indexOf(event.stream)])
                     listener->onEvent(event);
                 },
                 context_.problems},
                on_reached ? std::move(on_reached) : [](Time /*time*/) {}},
      placement_(groups_.all.size()),
      earlier_usage_(context_.program.rules.size()) {
  for (std::size_t place = 0; place < places; ++place)
    same_places_.push_back(static_cast<PlaceId>(place));
  build();
}

void Crew::build() {
  std::vector<std::vector<std::size_t>> shares(
      placement_.empty() ? 1 : std::ranges::max(placement_) + 1);
  for (std::size_t rule = 0; rule < groups_.of_rule.size(); ++rule) {
    shares[placement_[groups_.of_rule[rule]]].push_back(rule);
  }
  const std::optional<std::size_t> of_zones = groups_.of_table[indexOf(plan::kPresence)];
  rules_.assign(groups_.of_rule.size(), nullptr);
  for (const std::vector<std::size_t>& share : shares) {
    const bool keeps_zones = of_zones && placement_[*of_zones] == strands_.size();
    Strand& strand = *strands_.emplace_back(
        std::make_unique<Strand>(context_, share, keeps_zones, shares.size() == 1));
    for (std::size_t index = 0; index < share.size(); ++index)
      rules_[share[index]] = &strand.rules[index];
  }
  first_ = strands_.front().get();
  watchContents(contents_watcher_);
  for (std::size_t stream = 0; stream < listeners_.size(); ++stream) {
    for (EventSink* sink : listeners_[stream]) attach(static_cast<StreamId>(stream), *sink);
  }
}

void Crew::listen(StreamId stream, EventSink& sink) {
  flush();
  listeners_[indexOf(stream)].push_back(&sink);
  attach(stream, sink);
}

void Crew::attach(StreamId stream, EventSink& sink) {
  if (!isSpread()) return first_->services.dispatcher.listen(stream, sink);
  // Inputs are told from the batch, and one entry in a ledger serves all listeners.
  const StreamId first_rule = context_.program.rules.front().stream;
  if (stream < first_rule || listeners_[indexOf(stream)].front() != &sink) return;
  Strand& strand = *strands_[placement_[groups_.of_rule[indexOf(stream) - indexOf(first_rule)]]];
  strand.services.dispatcher.listen(stream, strand.ledger);
}

bool Crew::wants(StreamId stream) const {
  return !listeners_[indexOf(stream)].empty() || std::ranges::any_of(strands_, [&](const auto& it) {
    return it->services.dispatcher.wants(stream);
  });
}

void Crew::watchContents(Table::Watcher watcher) {
  contents_watcher_ = std::move(watcher);
  first_->tables[plan::kContents].watch(contents_watcher_);
}

Time Crew::nextDeadline() const {
  if (!isSpread()) return first_->services.timers.nextDeadline();
  Time next = kNever;
  for (const auto& strand : strands_) {
    const Time due = strand->services.timers.nextDeadline();
    if (due > now_) next = std::min(next, due);
  }
  return next;
}

void Crew::runBatch() { batch_.run(strands_, now_, audience_); }

void Crew::allowWorkers(std::size_t workers) {
  balancer_.reset();
  if (workers > 1 && groups_.all.size() > 1 && context_.stopwatch) {
    balancer_.emplace(groups_.all.size(), workers, context_.stopwatch());
  }
}

void Crew::rebalance() {
  if (!balancer_ || !balancer_->isDue(context_.stopwatch())) return;
  flush();
  const std::chrono::nanoseconds began = context_.stopwatch();
  std::optional<Placement> better = balancer_->review(costs(), placement_, began);
  if (!better) return;
  place(std::move(*better));
  balancer_->noteMove(began, context_.stopwatch());
}

void Crew::place(Placement placement) {
  flush();
  now_ = now();
  const Impairments known = impairments();
  const std::string zones = savedPart(zoneTables());
  std::vector<std::string> table_states;
  for (const Table* table : tables()) table_states.push_back(savedPart(*table));
  std::vector<std::string> rule_states;
  for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
    rule_states.push_back(rules_[rule]->save());
    earlier_usage_[rule] = usageOf(rule);
  }

  strands_.clear();
  placement_ = std::move(placement);
  build();
  for (const auto& strand : strands_) {
    strand->services.timers.setNow(now_);
    strand->services.impairments.copyFrom(known);
  }
  for (std::size_t table = 0; table < table_states.size(); ++table) {
    for (Strand* holder : holdersOf(table)) {
      restorePart(holder->tables[static_cast<plan::TableId>(table)], table_states[table]);
    }
  }
  restorePart(zoneTables(), zones);
  for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
    rules_[rule]->restore(std::exchange(rule_states[rule], {}), same_places_);
  }
  context_.counters["rules.placements"].add();
}

Crew::Usage Crew::usageOf(std::size_t rule) const {
  const RuleStatus& status = rules_[rule]->status();
  const Meter::Usage& metered = status.services().dispatcher.meter().usageOf(status.rank());
  const Usage& earlier = earlier_usage_[rule];
  return {earlier.rows_in + metered.events, earlier.rows_out + status.rowsOut(),
          earlier.drops + status.drops(), earlier.cost + metered.cost};
}

std::vector<std::chrono::nanoseconds> Crew::costs() const {
  std::vector<std::chrono::nanoseconds> costs(groups_.all.size());
  for (std::size_t rule = 0; rule < rules_.size(); ++rule)
    costs[groups_.of_rule[rule]] += usageOf(rule).cost;
  return costs;
}

Strand& Crew::strandOfTable(std::size_t table) const {
  const std::optional<std::size_t> group = groups_.of_table[table];
  return *strands_[group ? placement_[*group] : 0];
}

std::vector<Strand*> Crew::holdersOf(std::size_t table) const {
  std::vector<Strand*> holders{&strandOfTable(table)};
  for (const std::size_t rule : groups_.users[table]) {
    Strand* strand = strands_[placement_[groups_.of_rule[rule]]].get();
    if (std::ranges::count(holders, strand) == 0) holders.push_back(strand);
  }
  return holders;
}

std::vector<const Table*> Crew::tables() const {
  std::vector<const Table*> tables;
  tables.reserve(groups_.of_table.size());
  for (std::size_t table = 0; table < groups_.of_table.size(); ++table) {
    tables.push_back(&strandOfTable(table).tables.all()[table]);
  }
  return tables;
}

void Crew::apply(const TableChange& change) {
  flush();
  if (!isSpread()) return first_->tables.apply(change);
  for (Strand* holder : holdersOf(indexOf(first_->tables.idOf(change.table))))
    holder->tables.apply(change);
}

Impairments Crew::impairments() const {
  Impairments known = first_->services.impairments;
  for (const RunningRule* rule : rules_) {
    const Services& services = rule->status().services();
    if (&services != &first_->services) known.adoptLossy(rule->plan().stream, services.impairments);
  }
  return known;
}

}  // namespace edge::rules::workers
