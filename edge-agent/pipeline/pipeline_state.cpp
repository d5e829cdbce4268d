// The part of Pipeline that carries it over a restart or a reload.
#include "edge-agent/pipeline/pipeline.h"
#include "edge-agent/pipeline/playback.h"
#include "edge-agent/pipeline/table_times.h"

namespace edge {
namespace {

std::string savedState(const auto& part) {
  ArchiveWriter writer;
  part.save(writer);
  return writer.take();
}

}  // namespace

void Pipeline::setJournal(Journal& journal) {
  journal_ = &journal;
  raised_.setJournal(&journal);
}

void Pipeline::setBookmark(const std::string& name, std::string bytes) {
  if (journal_ != nullptr) journal_->onBookmark(name, bytes);
  bookmarks_[name] = std::move(bytes);
}

std::string_view Pipeline::bookmark(const std::string& name) const {
  const auto found = bookmarks_.find(name);
  return found == bookmarks_.end() ? std::string_view() : found->second;
}

void Pipeline::saveRegisters(ArchiveWriter& out) const {
  out(raised_, table_memory_, bookmarks_, forwardSequence());
}

void Pipeline::restoreRegisters(ArchiveReader& in) {
  in(raised_, table_memory_, bookmarks_);
  publisher_.resumeForwardingAfter(in.next<std::uint64_t>());
}

void Pipeline::checkpoint() {
  ArchiveWriter out;
  engine().saveTables(out);
  saveRegisters(out);
  journal_->onCheckpoint(now_, out.take());
  journal_->onCalendar(now_, calendar_);
  if (impaired_) journal_->onImpaired(now_, *impaired_);
}

void Pipeline::save(ArchiveWriter& out) const {
  out(now_, calendar_);
  saveRegisters(out);
  cleaner_->save(out);
  engine().save(out);
}

rules::Engine::Restored Pipeline::restore(ArchiveReader& in, bool reads_were_lost) {
  in(now_, calendar_);
  restoreRegisters(in);
  cleaner_->restore(in);
  rules_->resumeAt(now_);
  is_restored_ = true;
  return rules_->engine().restore(in, reads_were_lost);
}

std::size_t Pipeline::recover(const Recital& tail) {
  Recovery recovery(*this);
  tail(catalog(), recovery);
  return recovery.misfits();
}

void Pipeline::restartCalendar(Time utc) {
  if (now_ == kLongAgo) return;
  Calendar restarted = calendar_;
  restarted.restart(now_, utc);
  setCalendar(restarted);
}

void Pipeline::setCalendar(const Calendar& calendar) {
  flush();
  std::vector<TableChange> tables;
  if (calendar.ahead() != calendar_.ahead()) tables = tablesOfGivenTimes(engine(), calendar_);
  calendar_ = calendar;
  if (journal_ != nullptr) journal_->onCalendar(now_, calendar_);
  for (TableChange& table : tables) changeTable(std::move(table));
}

void Pipeline::rehearse(const Recital& history, Time until, bool is_whole,
                        const std::stop_token& stop) {
  Rehearsal rehearsal(*this);
  history(catalog(), rehearsal);
  if (!is_whole) rules_->impairAll();
  while (rules_->nextDeadline() < until && !stop.stop_requested()) {
    rehearsal.onReached(std::max(rules_->nextDeadline(), rules_->now() + 1us));
  }
  if (!stop.stop_requested()) rehearsal.onReached(until);
}

void Pipeline::adopt(std::span<const std::string> rules, const Pipeline& rehearsal) {
  for (const std::string& rule : rules) rules_->engine().adopt(rule, rehearsal.engine());
}

Pipeline::Plan Pipeline::plan(const Site& site) {
  for (std::size_t reader = 0; reader < site.readers.size(); ++reader) {
    readers_.intern(site.readers[static_cast<ReaderId>(reader)]);
  }
  Plan plan{site.settings, site.calendar, site.workers};
  if (!cleaning::Cleaner::sameSettings(settings_, site.settings)) {
    plan.cleaner = makeCleaner(site.settings);
  }
  plan.rules = makeRules(site, plan.cleaner ? *plan.cleaner : *cleaner_);
  return plan;
}

std::vector<std::string> Pipeline::switchTo(
    Plan plan, std::span<const Health> health,
    const std::function<void(std::span<const std::string> rules)>& warm_up) {
  rules_->advanceTo(now_);
  const bool cleaning_changes = plan.cleaner != nullptr;
  if (cleaning_changes) {
    // Its successor gets no raw reads, so what they show so far is decided now.
    cleaner_->flush();
    const std::string cleaning_state = savedState(*cleaner_);
    ArchiveReader reader(cleaning_state);
    plan.cleaner->restore(reader);
    cleaner_.swap(plan.cleaner);
  }
  flush();
  const std::string rule_state = savedState(engine());
  ArchiveReader reader(rule_state);
  rules::Engine::Restored restored = plan.rules->engine().restore(reader, false);
  plan.rules->resumeAt(now_);
  plan.rules->outputs().takeOver(rules_->outputs(), now_);
  rules_ = std::move(plan.rules);

  settings_ = plan.settings;
  calendar_.takeZoneOf(plan.zone);
  feeds_.configure(settings_);
  cleaner_->wantEvidence(rules_->readsEvidence());
  warm_up(restored.changed);
  reconcileAlerts();

  if (cleaning_changes) {
    startCleaning();
    for (Health latest : health) {
      latest.time = now_;
      cleaner_->onHealth(latest);
    }
  }
  impaired_.reset();
  noteImpairments();
  workers_ = plan.workers;
  if (allows_workers_) allowWorkers();
  return std::move(restored.warnings);
}

}  // namespace edge
