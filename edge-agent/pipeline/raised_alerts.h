#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/value.h"
#include "edge-agent/pipeline/journal.h"

namespace edge {

/// The alerts that consumers have been told are raised. It outlasts rules, so that every raise is
/// followed by a clear that names it. The rules' memory budgets bound its size.
class RaisedAlerts {
 public:
  /// Which EMIT clause an alert is from, and what it is about.
  using Subject = std::string;
  static Subject subjectOf(std::string_view rule, std::size_t clause, std::span<const Value> key);

  /// `journal` is told of each change, and may be null.
  void setJournal(Journal* journal) { journal_ = journal; }

  /// Each as it was published.
  const std::map<Subject, std::string>& all() const { return raises_; }

  void raise(const Subject& subject, std::string alert);
  /// Gives the raise, if there was one.
  std::optional<std::string> clear(const Subject& subject);

  /// Compares with what the rules hold: each alert is in doubt until it is confirmed.
  void doubtAll();
  /// False if it is not raised.
  bool confirm(const Subject& subject);
  /// Gives their raises.
  std::vector<std::string> clearDoubted();

  static void archive(auto& self, auto& archive) { archive(self.raises_); }

 private:
  std::map<Subject, std::string> raises_;
  std::set<Subject> doubted_;
  Journal* journal_ = nullptr;
};

}  // namespace edge
