#include "edge-agent/pipeline/pipeline.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/overloaded.h"
#include "core/raw_events.h"
#include "core/text.h"

namespace edge {
namespace {

ProblemSink problemsTo(Results& results) {
  return [&results](std::string_view line) { results.onProblem(line); };
}

/// A site that declares none of a kind is for recordings, which may have any.
std::map<std::string, std::vector<std::string>> knownValuesOf(const Site& site) {
  std::map<std::string, std::vector<std::string>> known{{"direction", {"in", "out"}}};
  for (const std::string field : {"portal", "zone", "reader"}) {
    for (const auto& entry : site.settings[field + "s"].entries())
      known[field].push_back(entry.name());
  }
  return known;
}

/// A recorded event has only the name of its zone or portal.
PlaceId placeNamedIn(const Event& event, const Schema& schema, const std::vector<Place>& places) {
  auto field = schema.find("portal");
  if (!field) field = schema.find("zone");
  if (!field || event.fields[*field].isNull()) return PlaceId::kNowhere;
  const auto place = std::ranges::find(places, event.fields[*field].text(), &Place::name);
  return place == places.end() ? PlaceId::kNowhere : static_cast<PlaceId>(place - places.begin());
}

}  // namespace

Pipeline::Pipeline(const Site& site, const std::string& run_id, Results& results,
                   Counters& counters)
    : reads_(counters["pipeline.reads"]),
      cleaned_events_(counters["pipeline.cleaned_events"]),
      readers_(site.readers),
      calendar_(site.calendar),
      cleaner_(site.settings, {readers_, counters, *this, problemsTo(results), run_id}),
      profile_(site.settings["epcis"], cleaner_.places(), calendar_),
      publisher_({site.agent_id, run_id}, catalog_, calendar_, results, counters),
      outputs_(site.settings["outputs"], readers_, calendar_, results, counters),
      targets_(profile_, publisher_, outputs_, [this](const epcis::Packing& it) { onPacking(it); }),
      engine_(site.rule_files,
              {catalog_, targets_, calendar_, counters, problemsTo(results), knownValuesOf(site)}),
      warnings_(site.warnings) {
  warnings_.insert(warnings_.end(), engine_.warnings().begin(), engine_.warnings().end());
  for (const char* shown : {"epcis", "alert", "output"}) {
    if (!catalog_.find(shown)) continue;
    warnings_.push_back(fmt::format(
        "a stream or rule called '{0}' hides what replay --show {0} would print", shown));
  }
  cleaner_.wantEvidence(engine_.wants(stream::kEvidence));
  engine_.watchContents(
      [this](const Epc& child, const Epc& parent) { cleaner_.setParent(child, parent); });
  forward(site.settings["agent"]["forward"]);
}

void Pipeline::listen(StreamId stream, EventSink& sink) {
  engine_.listen(stream, sink);
  if (stream == stream::kEvidence) cleaner_.wantEvidence(true);
}

void Pipeline::forward(const Setting& names) {
  std::vector<StreamId> forwarded;
  for (const Setting& name : names.items()) {
    const auto stream = catalog_.find(name.text());
    if (!stream) {
      name.fail(fmt::format("there is no stream or rule {}{}", quote(name.text()),
                            didYouMean(name.text(), catalog_.names())));
    }
    if (!isPublishableName(name.text()))
      name.fail("the name of a topic must be letters, digits, _ or -");
    if (std::ranges::find(forwarded, *stream) != forwarded.end()) continue;
    forwarded.push_back(*stream);
    listen(*stream, publisher_);
  }
}

void Pipeline::onReads(std::span<const Read> reads) {
  reads_.add(reads.size());
  const bool rules_want_reads = engine_.wants(stream::kRead);
  while (!reads.empty()) {
    advanceTo(reads.front().time);
    // A batch ends at the next timer, which may change a table that cleaning consults.
    const Time timer = nextRuleDeadline();
    std::size_t count = 1;
    if (rules_want_reads) {
      pushRead(reads.front());
    } else {
      for (; count < reads.size() && reads[count].time < timer; ++count) {
        now_ = std::max(now_, reads[count].time);
      }
    }
    cleaner_.onReads(reads.first(count));
    reads = reads.subspan(count);
  }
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
  engine_.push(event);
}

void Pipeline::onObservation(const Observation& observation) {
  advanceTo(timeOf(observation));
  std::visit(Overloaded{
                 [&](const Input& input) {
                   pushRaw(stream::kInput, input.time, fieldsOf(input, readers_));
                   cleaner_.onInput(input);
                 },
                 [&](const Reading& reading) {
                   pushRaw(stream::kReading, reading.time, fieldsOf(reading));
                   cleaner_.onReading(reading);
                 },
                 [&](const Health& health) {
                   pushRaw(stream::kHealth, health.time, fieldsOf(health));
                   cleaner_.onHealth(health);
                   noteImpairments();
                 },
                 [&](const ClockChange& change) { onClock(change); },
                 [&](const TableChange& change) { engine_.apply(change); },
                 [&](const OwnedEvent& owned) {
                   Event event = owned.view();
                   event.time = now_;
                   if (catalog_.isBuiltIn(event.stream)) {
                     event.place = placeNamedIn(event, catalog_[event.stream], cleaner_.places());
                   }
                   engine_.push(event);
                 },
             },
             observation);
}

void Pipeline::onClock(const ClockChange& change) {
  if (change.what == ClockChange::What::kStep) calendar_.step(change.step);
  cleaner_.onClock(change);
  noteImpairments();
}

void Pipeline::onPacking(const epcis::Packing& packing) {
  if (packing.action == epcis::Packing::Action::kDelete) {
    engine_.unpack(packing.parent, packing.children);
  } else {
    engine_.pack(packing.parent, packing.children);
  }
}

void Pipeline::noteImpairments() {
  for (StreamId stream{}; catalog_.isBuiltIn(stream); stream = StreamId(indexOf(stream) + 1)) {
    engine_.setImpaired(stream, cleaner_.isImpaired(stream));
  }
}

void Pipeline::onEvent(const Event& event) {
  if (event.stream != stream::kEvidence) cleaned_events_.add();
  // An earlier event of the same batch may have set a timer that is due before this one.
  advanceRulesTo(event.time);
  engine_.push(event);
}

void Pipeline::onProgress(ReaderId reader, Time progress) {
  advanceTo(progress);
  cleaner_.setProgress(reader, progress);
}

void Pipeline::advanceTo(Time now) {
  // Stages take their deadlines in turn, so the result is the same however time is sliced.
  for (Time due = nextDeadline(); due < now && due > now_; due = nextDeadline()) stepTo(due);
  stepTo(std::max(now, now_));
}

void Pipeline::stepTo(Time now) {
  now_ = now;
  cleaner_.advanceTo(now);
  advanceRulesTo(now);
}

void Pipeline::advanceRulesTo(Time now) {
  for (Time step = kLongAgo; step < now;) {
    step = std::clamp(nextRuleDeadline(), step + 1us, now);
    engine_.advanceTo(step);
    outputs_.advanceTo(step);
  }
}

Time Pipeline::nextRuleDeadline() const {
  return std::min(engine_.nextDeadline(), outputs_.nextDeadline());
}

Time Pipeline::nextDeadline() const {
  return std::min(cleaner_.nextDeadline(), nextRuleDeadline());
}

void Pipeline::start(Time now) {
  onObservation(ClockChange{now, ClockChange::What::kStart});
  for (std::size_t reader = 0; reader < readers_.size(); ++reader) {
    cleaner_.setProgress(static_cast<ReaderId>(reader), now);
  }
  switchOutputsOff();
}

void Pipeline::stop(Time now) {
  advanceTo(now);
  cleaner_.flush();
}

void Pipeline::finish() {
  cleaner_.endOfInput();
  engine_.stopClocks();
  for (std::size_t stream = 0; stream < catalog_.size(); ++stream) {
    engine_.setImpaired(static_cast<StreamId>(stream), true);
  }
  for (Time due = nextDeadline(); due != kNever; due = nextDeadline()) stepTo(std::max(due, now_));
}

}  // namespace edge
