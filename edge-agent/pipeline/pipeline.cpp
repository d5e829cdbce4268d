#include "edge-agent/pipeline/pipeline.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/convert.h"
#include "core/overloaded.h"
#include "core/raw_events.h"
#include "edge-agent/pipeline/alerts.h"

namespace edge {

Pipeline::Pipeline(const Site& site, const std::string& run_id, Results& results,
                   Counters& counters)
    : Pipeline(site, run_id, results, counters, {}) {}

Pipeline::Pipeline(const Site& site, const std::string& run_id, Results& results,
                   Counters& counters, const Options& options)
    : results_(results),
      counters_(counters),
      misfits_(counters["pipeline.dropped.misfit"]),
      reads_(counters["pipeline.reads"]),
      cleaned_events_(counters["pipeline.cleaned_events"]),
      run_id_(run_id),
      rule_options_(options.rules),
      settings_(site.settings),
      workers_(site.workers),
      readers_(site.readers),
      calendar_(options.calendar),
      publisher_({site.agent_id, run_id}, calendar_, results, counters) {
  calendar_.takeZoneOf(site.calendar);
  cleaner_ = makeCleaner(settings_);
  rules_ = makeRules(site, *cleaner_);
  cleaner_->wantEvidence(rules_->readsEvidence());
  feeds_.configure(settings_);
}

std::unique_ptr<cleaning::Cleaner> Pipeline::makeCleaner(const Setting& settings) {
  return std::make_unique<cleaning::Cleaner>(
      settings, cleaning::Cleaner::Context{
                    readers_, counters_, *this,
                    [this](std::string_view line) { results_.onProblem(line); }, run_id_});
}

std::unique_ptr<RuleSet> Pipeline::makeRules(const Site& site, const cleaning::Cleaner& cleaner) {
  auto rules = std::make_unique<RuleSet>(site,
                                         RuleSet::Context{cleaner.places(), readers_, calendar_,
                                                          publisher_, raised_, results_, counters_},
                                         rule_options_);
  rules->engine().watchContents(
      [this](const Epc& child, const Epc& parent) { cleaner_->setParent(child, parent); });
  return rules;
}

void Pipeline::listen(StreamId stream, EventSink& sink) {
  rules_->engine().listen(stream, sink);
  if (stream == stream::kEvidence) cleaner_->wantEvidence(true);
}

void Pipeline::onReads(std::span<const Read> reads) {
  reads_.add(reads.size());
  const bool rules_want_reads = engine().wants(stream::kRead);
  while (!reads.empty()) {
    advanceTo(reads.front().time);
    // A batch ends at the next timer, which may change a table that cleaning consults.
    const Time timer = rules_->nextDeadline();
    std::size_t count = 1;
    if (rules_want_reads) {
      pushRead(reads.front());
    } else {
      for (; count < reads.size() && reads[count].time < timer; ++count) {
        now_ = std::max(now_, reads[count].time);
      }
    }
    cleaner_->onReads(reads.first(count));
    reads = reads.subspan(count);
  }
  rules_->advanceTo(now_);
}

void Pipeline::push(const Event& event) {
  if (journal_ != nullptr && event.stream != stream::kRead &&
      (event.stream != stream::kEvidence || rules_->readsEvidence())) {
    journal_->onEvent(event, catalog());
  }
  rules_->engine().push(event);
}

void Pipeline::pushRead(const Read& read) {
  while (reader_names_.size() <= indexOf(read.reader)) {
    reader_names_.push_back(Value::ofText(readers_[static_cast<ReaderId>(reader_names_.size())]));
  }
  pushRaw(stream::kRead, read.time, fieldsOf(read, reader_names_[indexOf(read.reader)]));
}

void Pipeline::pushRaw(StreamId stream, Time happened, std::span<const Value> fields) {
  Event event = rawEvent(stream, happened, fields);
  event.time = now_;
  push(event);
}

void Pipeline::pushNamed(const NamedEvent& named) {
  try {
    const auto stream = findInput(catalog(), named.stream);
    if (!stream || catalog().isBuiltIn(*stream)) throw Error("no rule file declares it");
    pushRaw(*stream, named.time, convertFields(named.fields, catalog()[*stream], calendar_));
  } catch (const Error& error) {
    misfits_.add();
    results_.onProblem(fmt::format("an event of the stream {} was dropped: {}", quote(named.stream),
                                   error.what()));
  }
}

void Pipeline::onObservation(const Observation& observation) {
  advanceTo(timeOf(observation));
  std::visit(Overloaded{
                 [&](const Input& input) {
                   pushRaw(stream::kInput, input.time, fieldsOf(input, readers_));
                   cleaner_->onInput(input);
                 },
                 [&](const Reading& reading) {
                   pushRaw(stream::kReading, reading.time, fieldsOf(reading));
                   cleaner_->onReading(reading);
                 },
                 [&](const Health& health) {
                   pushRaw(stream::kHealth, health.time, fieldsOf(health));
                   cleaner_->onHealth(health);
                   feeds_.onHealth(health);
                   noteImpairments();
                 },
                 [&](const ClockChange& change) { onClock(change); },
                 [&](const TableChange& change) { changeTable(change); },
                 [&](const NamedEvent& named) { pushNamed(named); },
                 [&](const OwnedEvent& owned) {
                   Event event = owned.view();
                   event.time = now_;
                   event.place = rules_->placeNamedIn(event);
                   push(event);
                 },
             },
             observation);
}

void Pipeline::changeTable(TableChange change) {
  change.time = rules_->now();
  applyChange(change);
  // What comes before the first start is in that start's snapshot.
  if (journal_ != nullptr && change.time > kLongAgo) journal_->onTableChange(change);
}

void Pipeline::applyChange(const TableChange& change) {
  rules_->engine().apply(change);
  table_memory_.remember(change);
}

void Pipeline::onClock(const ClockChange& change) {
  if (change.what == ClockChange::What::kStep) {
    Calendar stepped = calendar_;
    stepped.step(change.step);
    setCalendar(stepped);
  }
  cleaner_->onClock(change);
  noteImpairments();
}

void Pipeline::noteImpairments() {
  Impaired impaired = feeds_.impaired();
  for (StreamId stream{}; catalog().isBuiltIn(stream); stream = StreamId(indexOf(stream) + 1)) {
    if (!feeds_.hasGateways() && cleaner_->isImpaired(stream))
      impaired.built_in |= 1U << indexOf(stream);
  }
  if (impaired == impaired_) return;
  rules_->setImpaired(impaired);
  if (journal_ != nullptr) journal_->onImpaired(rules_->now(), impaired);
  impaired_ = std::move(impaired);
}

void Pipeline::onEvent(const Event& event) {
  if (event.stream != stream::kEvidence) cleaned_events_.add();
  // An earlier event of the same batch may have set a timer that is due before this one.
  rules_->advanceTo(event.time);
  push(event);
}

void Pipeline::onProgress(ReaderId reader, Time progress) {
  advanceTo(progress);
  cleaner_->setProgress(reader, progress);
}

void Pipeline::advanceTo(Time now) {
  // Stages take their deadlines in turn, so the result is the same however time is sliced.
  for (Time due = nextDeadline(); due < now && due > now_; due = nextDeadline()) stepTo(due);
  stepTo(std::max(now, now_));
}

void Pipeline::stepTo(Time now) {
  now_ = now;
  cleaner_->advanceTo(now);
  rules_->advanceTo(now);
}

Time Pipeline::nextDeadline() const {
  return std::min(cleaner_->nextDeadline(), rules_->nextDeadline());
}

void Pipeline::start(Time now) {
  reconcileAlerts();
  if (!feeds_.hasGateways() || now_ == kLongAgo) {
    now_ = std::max(now, now_);
    if (journal_ != nullptr) journal_->onStart(now_);
    rules_->skipTo(now_);
  }
  if (!feeds_.hasGateways()) feeds_.takeAllAsDown();
  startCleaning();
  impaired_.reset();
  noteImpairments();
  switchOutputsOff();
}

void Pipeline::startCleaning() {
  cleaner_->onClock({now_, ClockChange::What::kStart});
  for (std::size_t reader = 0; reader < readers_.size(); ++reader) {
    cleaner_->setProgress(static_cast<ReaderId>(reader), now_);
  }
}

void Pipeline::allowWorkers() {
  allows_workers_ = true;
  rules_->engine().allowWorkers(workers_);
}

void Pipeline::switchOutputsOff() {
  flush();
  rules_->outputs().makeAllSafe(now_);
}

void Pipeline::reconcileAlerts() {
  raised_.doubtAll();
  rules_->engine().confirmAlarms();
  for (const std::string& raise : raised_.clearDoubted())
    clearOrphanedAlert(raise, now_, publisher_);
}

void Pipeline::stop(Time now) {
  advanceTo(now);
  cleaner_->flush();
  flush();
}

void Pipeline::finish() {
  cleaner_->endOfInput();
  stopClocks();
  rules_->impairAll();
  for (Time due = nextDeadline(); due != kNever; due = nextDeadline()) {
    stepTo(std::max(due, now_));
    flush();
  }
}

}  // namespace edge
