#include "edge-agent/journal/durable_pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "edge-agent/journal/clock_marks.h"
#include "edge-agent/journal/decoder.h"
#include "edge-agent/journal/history.h"

namespace edge::journal {
namespace {

/// A snapshot is this number, the site's hash, whether a clean stop wrote it, the text of each rule
/// file, and the pipeline.
constexpr std::uint32_t kSnapshotFormat = 1;

std::vector<std::string> ruleTextsOf(const Site& site) {
  std::vector<std::string> texts;
  texts.reserve(site.rule_files.size());
  for (const auto& file : site.rule_files) texts.push_back(file->text);
  return texts;
}

bool servesSiteServers(const Site& site) {
  return std::ranges::any_of(site.settings["uplinks"].entries(), [](const Setting& uplink) {
    return uplink["site_tier"] && uplink["site_tier"].boolean();
  });
}

}  // namespace

DurablePipeline::DurablePipeline(Site site, std::string run_id, Results& results,
                                 Counters& counters, RuleSet::Options options)
    : site_(std::move(site)),
      run_id_(std::move(run_id)),
      results_(results),
      counters_(counters),
      options_(std::move(options)),
      keeps_forwarded_(servesSiteServers(site_)) {
  makePipeline(site_);
}

void DurablePipeline::makePipeline(const Site& site) {
  pipeline_ = std::make_unique<Pipeline>(site, run_id_, static_cast<Results&>(*this), counters_,
                                         Pipeline::Options{options_});
}

std::vector<std::string> DurablePipeline::recover(store::HistoryReader& history, Time utc) {
  std::vector<std::string> warnings;
  std::optional<Restoration> restored;
  if (const auto snapshot = history.latestSnapshot()) {
    try {
      restored = restore(*snapshot, history.afterSnapshot().next().has_value());
      warnings = std::move(restored->engine.warnings);
    } catch (const Error& error) {
      warnings.push_back(fmt::format("the snapshot cannot be used: {}", error.what()));
      makePipeline(site_);
    }
  }
  if (!restored && history.span()) {
    warnings.emplace_back("with no snapshot, tags that were present will arrive again");
  }

  std::int64_t lost = 0;
  const std::size_t misfits = pipeline_->recover([&](const Catalog& catalog, Journal& reader) {
    lost = restored ? decode(history.afterSnapshot(), catalog, reader)
                    : recite(history, kNever, kNever, catalog, reader).lost_parts;
  });
  if (lost > 0) warnings.push_back(fmt::format("{} parts of the journal are lost", lost));
  if (misfits > 0) {
    warnings.push_back(fmt::format("{} changes to tables no longer fit, and are lost", misfits));
  }
  needs_snapshot_ = !restored || !restored->is_same_site || !restored->engine.changed.empty() ||
                    !warnings.empty();
  const bool has_former_rules = restored && restored->has_former_rules;
  if (!has_former_rules) {
    warmUp(restored ? restored->engine.changed : pipeline_->engine().ruleNames(), history);
  }

  encoder_.resumeAt(pipeline_->now());
  pipeline_->setJournal(encoder_);
  pipeline_->restartCalendar(utc);
  if (has_former_rules) {
    std::ranges::move(switchTo(site_, pipeline_->plan(site_), {}, &history),
                      std::back_inserter(warnings));
  }
  return warnings;
}

DurablePipeline::Restoration DurablePipeline::restore(const store::Snapshot& snapshot,
                                                      bool has_tail) {
  ArchiveReader in(snapshot.bytes);
  if (in.next<std::uint32_t>() != kSnapshotFormat) ArchiveReader::failAsDamaged();
  Restoration restored{.is_same_site = in.next<std::string>() == site_.hash};
  const bool stopped_cleanly = in.next<bool>() && !has_tail;
  const auto former_texts = in.next<std::vector<std::string>>();
  if (has_tail && former_texts != ruleTextsOf(site_)) {
    // What the rules wrote to tables since the snapshot is known only by running them again.
    Site former = site_;
    former.rule_files.clear();
    for (const std::string& text : former_texts) {
      former.rule_files.push_back(std::make_shared<Source>(Source{"former rules", text}));
    }
    try {
      makePipeline(former);
      restored.has_former_rules = true;
    } catch (const Error& error) {
      onProblem(fmt::format("the end of the journal is read with today's rules: {}", error.what()));
    }
  }
  restored.engine = pipeline_->restore(in, !stopped_cleanly);
  return restored;
}

void DurablePipeline::warmUp(std::span<const std::string> rules, store::HistoryReader& history) {
  const rules::Engine& engine = pipeline_->engine();
  std::vector<std::string> cold;
  Duration reach{};
  for (const std::string& rule : rules) {
    if (engine.restsOnReads(rule) || engine.reach(rule) == 0us) continue;
    cold.push_back(rule);
    reach = std::max(reach, leadInOf(engine, rule));
  }
  const Time now = pipeline_->now();
  if (cold.empty() || now == kLongAgo) return;

  gatherJournal();
  Understudy understudy(site_, {.calendar = pipeline_->calendar()});
  try {
    understudy.loadTableFiles(site_);
    understudy.pipeline.rehearse(
        [&](const Catalog& catalog, Journal& reader) {
          recite(history, now - reach, now, catalog, reader);
          if (batch_.journal) decode(batch_.journal->bytes, catalog, reader);
        },
        now, true);
    pipeline_->adopt(cold, understudy.pipeline);
  } catch (const Error& error) {
    onProblem(fmt::format("changed rules start empty: {}", error.what()));
  }
}

std::vector<std::string> DurablePipeline::switchTo(Site site, Pipeline::Plan plan,
                                                   std::span<const Health> health,
                                                   store::HistoryReader* history) {
  site_ = std::move(site);
  keeps_forwarded_ = servesSiteServers(site_);
  needs_snapshot_ = true;
  return pipeline_->switchTo(std::move(plan), health, [&](std::span<const std::string> rules) {
    // The streams have new numbers.
    gatherJournal();
    if (history != nullptr) warmUp(rules, *history);
  });
}

void DurablePipeline::onMessage(Time time, Message message) {
  if (keeps_forwarded_ && message.type == Message::Type::kStream) {
    encoder_.onForwarded(pipeline_->calendar().fromUtc(time), pipeline_->forwardSequence(),
                         message.body);
  }
  if (!isSetClock(time)) {
    markClockUnset(message);
    unset_ahead_ = pipeline_->calendar().ahead();
  }
  results_.onMessage(time, message);
  batch_.messages.push_back(std::move(message));
}

void DurablePipeline::add(Message message) {
  onMessage(pipeline_->calendar().toUtc(pipeline_->now()), std::move(message));
}

void DurablePipeline::gatherJournal() {
  std::optional<store::JournalChunk> chunk = encoder_.take();
  if (!chunk) return;
  if (!batch_.journal) {
    batch_.journal = std::move(chunk);
    return;
  }
  batch_.journal->last = chunk->last;
  batch_.journal->has_checkpoint |= chunk->has_checkpoint;
  batch_.journal->bytes += chunk->bytes;
}

void DurablePipeline::watchClock() {
  const Calendar& calendar = pipeline_->calendar();
  if (!unset_ahead_ || !isSetClock(calendar.toUtc(pipeline_->now()))) return;
  batch_.correct = [before = pipeline_->now() + *unset_ahead_,
                    step = calendar.ahead() - *unset_ahead_,
                    zone = site_.calendar](Message& it) { correctClock(it, before, step, zone); };
  unset_ahead_.reset();
}

store::Batch DurablePipeline::takeBatch(bool wants_snapshot) { return take(wants_snapshot, false); }

store::Batch DurablePipeline::takeLastBatch() { return take(true, true); }

store::Batch DurablePipeline::take(bool wants_snapshot, bool is_last) {
  pipeline_->flush();
  watchClock();
  const bool has_snapshot = std::exchange(needs_snapshot_, false) || wants_snapshot;
  if (has_snapshot) {
    pipeline_->checkpoint();
    ArchiveWriter out;
    out(kSnapshotFormat, site_.hash, is_last, ruleTextsOf(site_));
    pipeline_->save(out);
    batch_.snapshot = {pipeline_->now(), out.take()};
  }
  // A timer that has given a message must not fire again after a crash.
  if (!encoder_.isEmpty() || !batch_.empty()) encoder_.onReached(pipeline_->now());
  gatherJournal();
  return std::exchange(batch_, {});
}

}  // namespace edge::journal
