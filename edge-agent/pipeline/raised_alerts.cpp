#include "edge-agent/pipeline/raised_alerts.h"

#include "core/archive.h"
#include "core/text.h"

namespace edge {

RaisedAlerts::Subject RaisedAlerts::subjectOf(std::string_view rule, std::size_t clause,
                                              std::span<const Value> key) {
  ArchiveWriter writer;
  writer(lowerCase(rule), clause, key);
  return writer.take();
}

void RaisedAlerts::raise(const Subject& subject, std::string alert) {
  if (journal_ != nullptr) journal_->onAlert(subject, alert);
  raises_[subject] = std::move(alert);
}

std::optional<std::string> RaisedAlerts::clear(const Subject& subject) {
  auto raise = raises_.extract(subject);
  if (!raise) return std::nullopt;
  if (journal_ != nullptr) journal_->onAlert(subject, std::nullopt);
  return std::move(raise.mapped());
}

void RaisedAlerts::doubtAll() {
  for (const auto& [subject, raise] : raises_) doubted_.insert(subject);
}

bool RaisedAlerts::confirm(const Subject& subject) {
  doubted_.erase(subject);
  return raises_.contains(subject);
}

std::vector<std::string> RaisedAlerts::clearDoubted() {
  std::vector<std::string> raises;
  for (const Subject& subject : std::exchange(doubted_, {})) {
    if (auto raise = clear(subject)) raises.push_back(std::move(*raise));
  }
  return raises;
}

}  // namespace edge
