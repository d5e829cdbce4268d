#pragma once

#include <set>

#include "tests/rules/reference/past.h"

namespace edge::reference {

/// The events that an attempt has taken, in order. Each has a Tuple to itself, at its step's slot.
using Taken = std::vector<Tuple>;

/// Each step's latest event.
Tuple latestOf(const Taken& taken);

/// Finds a pattern's matches. An attempt is nothing but the events it has taken: what it can take
/// next is worked out from the pattern's tree each time, and NOT is judged at the very end, by
/// going through the whole past.
class Matcher {
 public:
  Matcher(const Pattern& pattern, const Terms& where, std::optional<Term> having, const Past& past);

  /// Both give the matches that are due.
  std::vector<Taken> onEvent(const Row& event);
  std::vector<Taken> onSecond();

 private:
  struct Attempt {
    Values key;
    Time deadline;
    Taken taken;
    bool stopped = false;
  };
  /// A NOT step, and the serials between which it forbids events.
  struct Ban {
    const Node* step = nullptr;
    int after = 0;
    int before = 0;
    /// It forbids no event of this time or earlier.
    Time since = kLongAgo;
  };

  void noteSteps(const Node& node);
  bool comesAfter(Slot step, Slot other, const Taken& taken) const;
  bool fits(const Node& step, const Row& event, const Taken& taken) const;
  std::vector<const Node*> stepsFor(const Row& event, const Taken& taken) const;
  void addBans(const Node& node, const Taken& taken, int until, std::vector<Ban>& bans) const;
  std::vector<Ban> bansOf(const Taken& taken) const;
  bool isBroken(const Ban& ban, const Attempt& attempt) const;
  bool isOver(const Attempt& attempt) const;
  bool holdsConsumed(const Attempt& attempt) const;
  void conclude(const Attempt& attempt, std::vector<Taken>& matches);
  void keepOrConclude(const Attempt& attempt, std::vector<Taken>& matches);
  void offer(Attempt attempt, const Row& event, std::vector<Taken>& matches);
  Values keyOf(const Row& event) const;

  const Pattern& pattern_;
  const Past& past_;
  std::set<std::string> streams_;
  /// A bit for each step with NOT.
  unsigned negated_ = 0;
  /// Bit j of item i is set when steps i and j are in different parts of an AND.
  std::array<unsigned, kSlots> parallel_{};
  Terms step_terms_;
  Terms match_terms_;
  Rows events_;
  std::vector<Attempt> attempts_;
  std::set<const Row*> consumed_;
};

}  // namespace edge::reference
