#pragma once

#include "tests/rules/reference/grouping.h"
#include "tests/rules/reference/matcher.h"
#include "tests/rules/reference/meeting.h"

namespace edge::reference {

/// Evaluates one SELECT, but for its DISTINCT.
class SelectRun {
 public:
  /// `serial` is that of the latest event anywhere.
  SelectRun(const Select& select, const Past& past, int& serial);

  /// Both give the rows that are due, without their stream and serial.
  std::vector<Row> onEvent(const Row& event);
  std::vector<Row> onSecond();

 private:
  /// A group whose condition holds.
  struct Episode {
    Values key;
    /// The latest row, and the time and the end of the one with which the condition began.
    Row row;
    Time noticed;
    Time began;
    bool raised = false;
  };

  std::vector<Tuple> joinAndFilter(const Tuple& tuple) const;
  void takeFirstStream(const Row& event);
  void takeMatches(const std::vector<Taken>& matches);
  void takeCombinations(const std::vector<Tuple>& tuples);
  void takeGroups(const std::vector<Group>& groups);
  Row rowFor(const Group& group) const;
  void judge(const Group& group);
  void report(const Episode& episode, const char* state);
  void raiseWhatIsDue();

  const Select& select_;
  const Past& past_;
  int& serial_;
  std::optional<Matcher> matcher_;
  std::optional<Meeting> meeting_;
  std::optional<GroupWindow> window_;
  /// The relations that are looked up, and the terms of WHERE that are checked after them.
  std::span<const Relation> joined_;
  Terms where_;
  std::deque<Row> delayed_;
  std::vector<Episode> episodes_;
  std::vector<Row> rows_;
};

}  // namespace edge::reference
