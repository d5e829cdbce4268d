#include "edge-agent/pipeline/playback.h"

namespace edge {

Pipeline::Rehearsal::Rehearsal(Pipeline& pipeline)
    : pipeline_(pipeline), rules_(*pipeline.rules_), has_tables_(pipeline.is_restored_) {
  pipeline_.publisher_.setMuted(true);
  rules_.engine().setReadsWithheld(true);
}

Pipeline::Rehearsal::~Rehearsal() {
  pipeline_.now_ = rules_.now();
  pipeline_.publisher_.setMuted(false);
  rules_.engine().setReadsWithheld(false);
}

void Pipeline::Rehearsal::onEvent(const Event& event, const Catalog& /*catalog*/) {
  if (!has_tables_) return;
  onReached(event.time);
  Event placed = event;
  placed.place = rules_.placeNamedIn(event);
  rules_.engine().push(placed);
}

void Pipeline::Rehearsal::onTableChange(const TableChange& change) {
  if (!has_tables_) return;
  onReached(change.time);
  try {
    pipeline_.applyChange(change);
  } catch (const Error&) {
    ++misfits_;
  }
}

void Pipeline::Rehearsal::onImpaired(Time time, const Impaired& impaired) {
  onReached(time);
  rules_.setImpaired(impaired);
  // No read is journalled, so none may be missed.
  rules_.engine().setImpaired(stream::kRead, true);
}

void Pipeline::Rehearsal::onStart(Time time) { rules_.skipTo(time); }

void Pipeline::Rehearsal::onCalendar(Time time, const Calendar& /*calendar*/) { onReached(time); }

void Pipeline::Rehearsal::onReached(Time time) {
  if (time <= rules_.now()) return;
  if (rules_.now() == kLongAgo) {
    // Nothing is known of the time before.
    rules_.skipTo(time);
    rules_.setImpaired({});
  }
  rules_.engine().setImpaired(stream::kRead, true);
  rules_.advanceTo(time);
}

void Pipeline::Rehearsal::onCheckpoint(Time time, std::string_view tables) {
  onReached(time);
  if (std::exchange(has_tables_, true) || tables.empty()) return;
  ArchiveReader reader(tables);
  rules_.engine().restoreTables(reader);
  takeRegisters(reader);
}

void Pipeline::Recovery::onEvent(const Event& event, const Catalog& catalog) {
  // Packing by a timer before the event must reach cleaning before it, as it did at the time.
  onReached(event.time);
  if (hasTables() && !pipeline_.feeds_.hasGateways()) pipeline_.cleaner_->recall(event);
  Rehearsal::onEvent(event, catalog);
}

void Pipeline::Recovery::onCalendar(Time time, const Calendar& calendar) {
  onReached(time);
  const Calendar before = std::exchange(pipeline_.calendar_, calendar);
  pipeline_.calendar_.takeZoneOf(before);
}

void Pipeline::Recovery::onAlert(const std::string& subject,
                                 const std::optional<std::string>& raise) {
  if (raise) {
    pipeline_.raised_.raise(subject, *raise);
  } else {
    pipeline_.raised_.clear(subject);
  }
}

void Pipeline::Recovery::onForwarded(Time /*time*/, std::uint64_t seq, std::string_view /*line*/) {
  pipeline_.publisher_.resumeForwardingAfter(seq);
}

void Pipeline::Recovery::onBookmark(const std::string& name, const std::string& bytes) {
  pipeline_.bookmarks_[name] = bytes;
}

}  // namespace edge
