#pragma once

#include <array>
#include <vector>

#include "cleaning/portals/grouping.h"
#include "cleaning/portals/levels.h"
#include "cleaning/portals/open_loads.h"
#include "cleaning/portals/portal.h"
#include "cleaning/portals/trigger.h"
#include "cleaning/portals/visit.h"
#include "cleaning/tag_table.h"

namespace edge::cleaning {

/// A door, a gate or a belt. While any tag is moving it takes a look several times a second: it
/// sorts the moving tags into groups, and judges each group as a whole once that has gone by.
class Passage final : public Portal {
 public:
  /// `all` will hold every passage of the site, this one too.
  Passage(const PortalSpec& spec, const Context& context, const std::vector<Passage*>& all);

  Intake onRead(const Read& read, const AntennaRole& role) override;
  void onTrigger(Time time, bool blocked) override { trigger_.onInput(time, blocked); }
  void onTimer(const Timer& timer) override;
  void flush() override;
  Time undecidedSince(const Epc& epc) const override;

 private:
  /// The portal that hears a tag best besides this one, and by how many dB this one beats it.
  struct Rival {
    Passage* passage = nullptr;
    float margin = 0;
  };

  // passage.cpp: taking reads, and when to decide.
  Slot admit(const Read& read);
  void lookAfter(Time time);
  void look(Time now, bool forced);
  std::vector<Mover> gatherMovers(Time now);
  bool isReady(Group group, Time now) const;
  bool hasSides() const;
  bool usesTrigger() const;

  // passage_verdicts.cpp
  void judge(Group group, Time now, bool forced);
  std::optional<Trigger::Window> matchWindow(Group group);
  void conclude(const Mover& mover, const std::optional<Trigger::Window>& window, Time now);
  void sight(Group group, Time now);
  void emitSighting(Visit& visit, Time time);

  // passage_rivals.cpp: adjacent doors.
  Rival rivalFor(const Visit& visit, Time start, Time end) const;
  void concedeToRivals(Group group);
  const Visit* visitOf(const Epc& epc) const;

  const PortalSpec& spec_;
  Context context_;
  const std::vector<Passage*>& all_;
  TagTable<Visit> visits_;
  /// May also name slots that no longer move, or name one twice, until the next look.
  std::vector<Slot> moving_;
  Levels levels_;
  Trigger trigger_;
  OpenLoads loads_;
  Time look_due_ = kNever;
  Time last_overflow_ = kLongAgo;
  Counter& evicted_;
  /// By Verdict.
  std::vector<Counter*> verdict_counts_;
};

}  // namespace edge::cleaning
