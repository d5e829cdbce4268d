#pragma once

#include <string>
#include <vector>

#include "cleaning/cleaner.h"
#include "cleaning/order/ordered_sink.h"
#include "edge-agent/config/site.h"
#include "edge-agent/pipeline/outputs.h"
#include "edge-agent/pipeline/publisher.h"
#include "edge-agent/pipeline/results.h"
#include "edge-agent/pipeline/site_targets.h"
#include "rules/engine.h"
#include "transport/epcis/event_builder.h"

namespace edge {

/// Cleaning, rules and what they emit, as one object that every command drives. It does no I/O and
/// reads no clock, so the same site and inputs always give the same results.
class Pipeline final : public cleaning::OrderedSink, private EventSink {
 public:
  /// `results` and `counters` outlive it. Throws Error for a fault in the site file or a rule.
  Pipeline(const Site& site, const std::string& run_id, Results& results, Counters& counters);

  const Catalog& catalog() const { return catalog_; }
  const Calendar& calendar() const { return calendar_; }
  const rules::Engine& engine() const { return engine_; }
  const std::vector<Place>& places() const { return cleaner_.places(); }
  const std::vector<Emission>& emissions() const { return targets_.emissions(); }
  ReaderNames& readers() { return readers_; }

  /// What the site file and the rules allow but probably do not mean.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Hands `sink` each event of `stream`. Call it before the first input.
  void listen(StreamId stream, EventSink& sink);

  void onReads(std::span<const Read> reads) override;
  /// Throws Error, without a location, for a table change that does not fit its table.
  void onObservation(const Observation& observation) override;
  void onProgress(ReaderId reader, Time progress) override;
  void advanceTo(Time now) override;

  /// The next time at which advanceTo() could have something to do, or kNever.
  Time nextDeadline() const;

  /// The live agent starts: outputs are switched off, and no reader has been heard yet.
  void start(Time now);
  /// The live agent stops: open loads are decided.
  void stop(Time now);
  void switchOutputsOff() { outputs_.switchAllOff(now_); }
  /// Rules `FROM EVERY` give no more rows, so that time can run on until nothing is pending.
  void stopClocks() { engine_.stopClocks(); }
  /// The recording has ended: time runs on until nothing is pending.
  void finish();

 private:
  /// Takes what cleaning gives.
  void onEvent(const Event& event) override;

  void forward(const Setting& names);
  void stepTo(Time now);
  /// Takes the timers of rules and outputs in turn.
  void advanceRulesTo(Time now);
  Time nextRuleDeadline() const;
  void pushRaw(StreamId stream, Time happened, std::span<const Value> fields);
  void pushRead(const Read& read);
  void noteImpairments();
  void onPacking(const epcis::Packing& packing);
  void onClock(const ClockChange& change);

  Counter& reads_;
  Counter& cleaned_events_;
  ReaderNames readers_;
  Calendar calendar_;
  Catalog catalog_;
  cleaning::Cleaner cleaner_;
  epcis::Profile profile_;
  Publisher publisher_;
  Outputs outputs_;
  SiteTargets targets_;
  rules::Engine engine_;

  std::vector<std::string> warnings_;
  /// By ReaderId, for rules over `read`.
  std::vector<Value> reader_names_;
  Time now_ = kLongAgo;
};

}  // namespace edge
