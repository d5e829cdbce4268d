#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "cleaning/cleaner.h"
#include "cleaning/order/ordered_sink.h"
#include "edge-agent/config/site.h"
#include "edge-agent/pipeline/journal.h"
#include "edge-agent/pipeline/publisher.h"
#include "edge-agent/pipeline/raised_alerts.h"
#include "edge-agent/pipeline/reader_feeds.h"
#include "edge-agent/pipeline/results.h"
#include "edge-agent/pipeline/rule_set.h"
#include "edge-agent/tables/command_memory.h"

namespace edge {

/// Cleaning, rules and what they emit, as one object that every command drives. It does no I/O and
/// reads no clock, so the same site and inputs always give the same results.
class Pipeline final : public cleaning::OrderedSink, private EventSink {
 public:
  struct Options {
    RuleSet::Options rules{};
    /// Of earlier runs. The zone is the site's.
    Calendar calendar{};
  };

  /// Reads a stretch of the journal into `reader`, with its streams as `catalog` numbers them.
  using Recital = std::function<void(const Catalog& catalog, Journal& reader)>;

  /// `results` and `counters` outlive it. Throws Error for a fault in the site file or a rule.
  Pipeline(const Site& site, const std::string& run_id, Results& results, Counters& counters);
  Pipeline(const Site& site, const std::string& run_id, Results& results, Counters& counters,
           const Options& options);

  const Catalog& catalog() const { return rules_->catalog(); }
  const Calendar& calendar() const { return calendar_; }
  const rules::Engine& engine() const { return rules_->engine(); }
  const cleaning::Cleaner& cleaner() const { return *cleaner_; }
  const std::vector<Place>& places() const { return cleaner_->places(); }
  const std::vector<Emission>& emissions() const { return rules_->emissions(); }
  const RaisedAlerts& raisedAlerts() const { return raised_; }
  const ReaderNames& readers() const { return readers_; }
  ReaderNames& readers() { return readers_; }
  tables::CommandMemory& tableMemory() { return table_memory_; }
  std::uint64_t forwardSequence() const { return publisher_.forwardSequence(); }
  Time now() const { return now_; }

  /// What the site file and the rules allow but probably do not mean.
  const std::vector<std::string>& warnings() const { return rules_->warnings(); }

  /// Hands `sink` each event of `stream`, until a reload.
  void listen(StreamId stream, EventSink& sink);

  void onReads(std::span<const Read> reads) override;
  /// Throws Error, without a location, for a table change that does not fit its table.
  void onObservation(const Observation& observation) override;
  void onProgress(ReaderId reader, Time progress) override;
  void advanceTo(Time now) override;

  /// At the present, whatever its `time`. Throws Error, without a location.
  void changeTable(TableChange change);

  /// Lets busy rules be spread over the site's `workers`, now and after each reload. Results then
  /// come in the same order, but only by flush(). It needs Options::rules.stopwatch.
  void allowWorkers();
  /// Comes before any look at the state of the rules.
  void flush() { rules_->engine().flush(); }

  /// The next time at which advanceTo() could have something to do, or kNever.
  Time nextDeadline() const;

  /// The live agent starts: outputs are switched off, and no reader has been heard yet. Deadlines
  /// that passed since the state was saved fire as uncertain. A site server goes on from where it
  /// was instead, as its gateways have kept what it missed.
  void start(Time now);
  /// The live agent stops: open loads are decided.
  void stop(Time now);
  void switchOutputsOff();
  /// Rules `FROM EVERY` give no more rows, so that time can run on until nothing is pending.
  void stopClocks() { rules_->engine().stopClocks(); }
  /// The recording has ended: time runs on until nothing is pending.
  void finish();

  // State that outlasts a run or a set of rules: pipeline_state.cpp.

  /// `journal` outlives this, and is told all that happens from now on.
  void setJournal(Journal& journal);
  /// Where a source of input has got to. It is stored with the inputs that came before it.
  void setBookmark(const std::string& name, std::string bytes);
  /// "" when there is none.
  std::string_view bookmark(const std::string& name) const;
  /// Gives the journal all that is needed to read it from here.
  void checkpoint();
  void save(ArchiveWriter& out) const;

  /// For a pipeline that has been given nothing, and whose site may differ from the one saved.
  /// After an Error it is of no use.
  rules::Engine::Restored restore(ArchiveReader& in, bool reads_were_lost);
  /// Takes the journal since save(), or since a checkpoint if nothing was restored, and emits
  /// nothing. Gives how many table changes no longer fit.
  std::size_t recover(const Recital& tail);
  /// Tells the calendar that a run begins when the wall clock shows `utc`.
  void restartCalendar(Time utc);

  /// For a pipeline that is given nothing else: runs its rules over history, and emits nothing.
  /// What lies between the end of that and `until` is downtime, unless the history `is_whole`.
  void rehearse(const Recital& history, Time until, bool is_whole,
                const std::stop_token& stop = {});
  /// Takes over the state of these rules from one that has rehearsed up to the present.
  void adopt(std::span<const std::string> rules, const Pipeline& rehearsal);

  /// A new site that has passed every check. It must not outlast its Pipeline.
  struct Plan {
    Setting settings;
    Calendar zone;
    std::size_t workers = 1;
    /// Null when cleaning goes on as it is.
    std::unique_ptr<cleaning::Cleaner> cleaner;
    std::unique_ptr<RuleSet> rules;
  };
  /// Throws Error. It changes nothing but to number new readers.
  Plan plan(const Site& site);
  /// `warm_up` is called with the rules that are new or changed, and may adopt(). `health` is the
  /// latest of each device. Gives warnings about rows of tables that could not be kept.
  std::vector<std::string> switchTo(
      Plan plan, std::span<const Health> health,
      const std::function<void(std::span<const std::string> rules)>& warm_up);

 private:
  class Rehearsal;
  class Recovery;

  /// Takes what cleaning gives.
  void onEvent(const Event& event) override;

  std::unique_ptr<cleaning::Cleaner> makeCleaner(const Setting& settings);
  std::unique_ptr<RuleSet> makeRules(const Site& site, const cleaning::Cleaner& cleaner);
  void startCleaning();
  /// Makes what consumers were told agree with the alarms that the rules hold.
  void reconcileAlerts();
  void stepTo(Time now);
  void push(const Event& event);
  void pushRaw(StreamId stream, Time happened, std::span<const Value> fields);
  void pushRead(const Read& read);
  void pushNamed(const NamedEvent& named);
  void applyChange(const TableChange& change);
  void noteImpairments();
  void onClock(const ClockChange& change);
  /// Changes the calendar, and keeps the times that tables were given at their place in UTC.
  void setCalendar(const Calendar& calendar);
  /// What is kept beside the state of cleaning and the rules.
  void saveRegisters(ArchiveWriter& out) const;
  void restoreRegisters(ArchiveReader& in);

  Results& results_;
  Counters& counters_;
  Counter& misfits_;
  Counter& reads_;
  Counter& cleaned_events_;
  std::string run_id_;
  RuleSet::Options rule_options_;
  Setting settings_;
  std::size_t workers_;
  bool allows_workers_ = false;
  /// A reload only adds to them, so that drivers that stay keep their ids.
  ReaderNames readers_;
  Calendar calendar_;
  Publisher publisher_;
  RaisedAlerts raised_;
  tables::CommandMemory table_memory_;
  std::map<std::string, std::string> bookmarks_;
  ReaderFeeds feeds_;
  std::unique_ptr<cleaning::Cleaner> cleaner_;
  std::unique_ptr<RuleSet> rules_;

  Journal* journal_ = nullptr;
  /// As the rules and the journal were last told.
  std::optional<Impaired> impaired_;
  bool is_restored_ = false;
  /// By ReaderId, for rules over `read`.
  std::vector<Value> reader_names_;
  Time now_ = kLongAgo;
};

}  // namespace edge
