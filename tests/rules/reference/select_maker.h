#pragma once

#include "tests/rules/reference/dice.h"

namespace edge::reference {

enum class Shape { kFilter, kExpressions, kWindow, kLookUp, kSubquery, kMeeting, kPattern, kAlarm };

/// Draws one SELECT.
class SelectMaker {
 public:
  /// It notes in `rule` what the SELECT reads, and whether its rows have no promised order.
  SelectMaker(Dice& dice, const Site& site, std::vector<std::string> streams, Rule& rule)
      : dice_(dice), site_(site), streams_(std::move(streams)), rule_(rule) {}

  /// A `plain` one has just the usual columns, as UNION and DISTINCT need.
  Select make(Shape shape, bool plain);

 private:
  std::string stream();
  bool readsDeclaredStream(const std::string& name) const;
  Slot addEvents();
  Window slidingWindow();
  Window anyWindow();
  void addFirstStream(const Window& window);
  Relation tableOrWindow(bool windows_too);
  void addLookUps(int count, bool windows_too);
  void addConditions(double chance_of_each);
  void addGroupBy();
  void addItems(int depth);
  void addTotals();

  void makeFilter();
  void makeWindow();
  void makeLookUp();
  void makeSubquery();
  void makeMeeting();
  void makeAlarm();

  // In pattern_maker.cpp.
  void makePattern();
  Node step(bool may_be_optional);
  Node form(int depth);
  void addStepTerms(const std::vector<const Node*>& steps);
  void addSharedKey(const std::vector<const Node*>& steps);

  Dice& dice_;
  const Site& site_;
  std::vector<std::string> streams_;
  Rule& rule_;
  bool plain_ = false;
  Select select_;
  Names names_;
  Slot next_slot_ = 0;
};

}  // namespace edge::reference
