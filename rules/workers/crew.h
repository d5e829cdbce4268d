#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/table_change.h"
#include "rules/workers/balancer.h"
#include "rules/workers/batch.h"
#include "rules/workers/groups.h"
#include "rules/workers/strand.h"

namespace edge::rules::workers {

/// An engine's rules and tables, on one strand or spread over several. One strand is given each
/// input at once. Several are given batches, and what they give is told as one would have told it,
/// but only by flush().
class Crew {
 public:
  /// Since the engine was made.
  struct Usage {
    std::uint64_t rows_in = 0;
    std::uint64_t rows_out = 0;
    std::uint64_t drops = 0;
    std::chrono::nanoseconds cost{};
  };

  /// `on_reached` is as Batch::Audience has it. Throws Error when a target refuses an EMIT.
  Crew(Strand::Context context, std::size_t places, std::function<void(Time)> on_reached);

  const Groups& groups() const { return groups_; }
  const Placement& placement() const { return placement_; }
  bool isSpread() const { return strands_.size() > 1; }
  const Time& now() const { return isSpread() ? now_ : first_->services.timers.now(); }

  void listen(StreamId stream, EventSink& sink);
  bool wants(StreamId stream) const;
  void watchContents(Table::Watcher watcher);

  /// For an event of the present.
  void push(const Event& event) {
    if (balancer_ && ++inputs_ % kInputsBetweenLooks == 0) [[unlikely]]
      rebalance();
    if (!isSpread()) [[likely]]
      return first_->services.dispatcher.push(event);
    batch_.add(event);
    if (batch_.isFull()) runBatch();
  }

  void advanceTo(Time now) {
    if (!isSpread()) [[likely]]
      return first_->services.dispatcher.advanceTo(now);
    now_ = std::max(now_, now);
  }

  /// It may be later than the truth while inputs wait.
  Time nextDeadline() const;

  /// Runs what waits. Everything below is only for when nothing does.
  void flush() {
    if (isSpread()) runBatch();
  }

  /// From now on rebalance() may use up to so many threads. It needs a stopwatch.
  void allowWorkers(std::size_t workers);
  /// Looks at what the rules have cost, if it is time to, and may place them anew.
  void rebalance();
  /// Moves every rule and table, with its state.
  void place(Placement placement);

  std::span<const std::unique_ptr<Strand>> strands() const { return strands_; }
  /// In the order they run.
  std::span<RunningRule* const> rules() const { return rules_; }
  Usage usageOf(std::size_t rule) const;
  /// By group, in all so far.
  std::vector<std::chrono::nanoseconds> costs() const;

  /// By table: one copy that has all its rows.
  std::vector<const Table*> tables() const;
  ZoneTables& zoneTables() const { return strandOfTable(indexOf(plan::kPresence)).zone_tables; }
  /// To every copy of its table. Throws Error, and then changes none.
  void apply(const TableChange& change);
  /// What all the strands know together.
  Impairments impairments() const;

 private:
  static constexpr std::uint64_t kInputsBetweenLooks = 4096;

  void build();
  void attach(StreamId stream, EventSink& sink);
  void runBatch();
  Strand& strandOfTable(std::size_t table) const;
  std::vector<Strand*> holdersOf(std::size_t table) const;

  Strand::Context context_;
  Groups groups_;
  /// Each place as itself, for state that is restored in the same site.
  std::vector<PlaceId> same_places_;
  /// By stream.
  std::vector<std::vector<EventSink*>> listeners_;
  Table::Watcher contents_watcher_;
  Batch::Audience audience_;

  Placement placement_;
  std::vector<std::unique_ptr<Strand>> strands_;
  Strand* first_ = nullptr;
  std::vector<RunningRule*> rules_;
  /// By rule, up to its last move.
  std::vector<Usage> earlier_usage_;

  std::optional<Balancer> balancer_;
  std::uint64_t inputs_ = 0;
  Batch batch_;
  /// While it is spread: where the strands will be after the next flush().
  Time now_ = kLongAgo;
};

}  // namespace edge::rules::workers
