#pragma once

#include <set>

#include "tests/rules/reference/past.h"

namespace edge::reference {

/// Joins streams that all have windows.
class Meeting {
 public:
  /// `sides` are in slots 0, 1 and so on.
  Meeting(std::vector<Relation> sides, const Terms& where, const Past& past);

  /// Both give the combinations and unmatched events that are due.
  std::vector<Tuple> onEvent(const Row& event);
  std::vector<Tuple> onSecond();

 private:
  struct Side {
    Terms gate;
    bool gives_unmatched = false;
    std::vector<Tuple> entered;
    /// The events that have matched, or have left the window.
    std::set<const Row*> settled;
  };

  std::vector<Tuple> held(Slot slot) const;
  std::vector<Tuple> combinationsWith(Slot slot, const Row& event) const;
  void addUnmatched(Slot slot, std::vector<Tuple>& result);

  std::vector<Relation> relations_;
  std::vector<Side> sides_;
  const Past& past_;
};

}  // namespace edge::reference
