#pragma once

#include <vector>

#include "cleaning/portals/course.h"
#include "cleaning/portals/flood.h"
#include "cleaning/portals/grouping.h"
#include "cleaning/portals/levels.h"
#include "cleaning/portals/membership.h"
#include "cleaning/portals/open_loads.h"
#include "cleaning/portals/paused_visits.h"
#include "cleaning/portals/portal.h"
#include "cleaning/portals/trigger.h"
#include "cleaning/portals/visit.h"
#include "cleaning/tag_table.h"

namespace edge::cleaning {

/// A door, a gate or a belt. While any tag is moving it takes a look several times a second. Tags
/// that are clearly in the portal form groups. Once a group has gone by, it is judged as a whole
/// (which door, which way, which window), and then each tag heard meanwhile is tried as a member.
class Passage final : public Portal {
 public:
  /// `all` will hold every passage of the site, this one too.
  Passage(const PortalSpec& spec, const Context& context, const std::vector<Passage*>& all);

  Intake onRead(const Read& read, const AntennaRole& role) override;
  void onTrigger(Time time, bool blocked) override;
  void onTimer(const Timer& timer) override;
  void flush() override;
  Time undecidedSince(const Epc& epc) const override;
  std::vector<Load> openLoads() const override { return loads_.all(); }

  // passage_state.cpp
  void save(ArchiveWriter& archive) const override;
  void restore(ArchiveReader& archive, bool wired_the_same) override;
  void recallSighting(const Epc& epc, Time start) override;
  void recall(const Pass& pass) override;

 private:
  /// The portal that hears a tag best besides this one, and by how many dB this one beats it.
  struct Rival {
    Passage* passage = nullptr;
    float margin = kUnrivalled;
  };
  static constexpr float kUnrivalled = 100;
  /// A tag that another portal hears this many dB better leads no group here.
  static constexpr float kClearlyElsewhere = 4;

  /// What became of a tag. All but `verdict` are for a pass.
  struct Ruling {
    Verdict verdict = Verdict::kPass;
    Heading heading;
    /// The chances that this pass is right, and that the list of its load is.
    double confidence = 1;
    double whole = 1;
    std::optional<Trigger::Window> window;
    /// For any verdict on a group: one of its leaders showed a hump.
    bool with_hump = false;
  };

  struct Candidate {
    const Mover* mover = nullptr;
    /// The log odds that it went through with the group.
    double odds = 0;
  };

  // passage.cpp: taking reads, and when to decide.
  Slot admit(const Read& read);
  void lookAfter(Time time);
  void keepUpLater(Slot slot, Time now);
  void look(Time now, bool forced);
  std::vector<Mover> gatherMovers(Time now);
  Mover moverAt(Slot slot) const;
  bool leads(const Mover& mover) const;
  bool isNear(const Mover& mover) const;
  bool goesByFarOff(const Shape& shape) const;
  bool mayYetLead(const Mover& mover, Time now) const;
  bool isReady(const Group& group, Time now) const;
  bool mayBeHeardAgain(const Group& group, Time now) const;
  Time listeningSince() const;
  bool hasSides() const;
  bool usesTrigger() const;

  // passage_verdicts.cpp
  /// False when it would rather wait.
  bool judge(const Group& group, Time now, bool forced);
  Ruling ruleOn(const Group& group, float margin, Time now) const;
  bool liesStill(const Mover& mover, Direction direction) const;
  Membership membershipOf(const Group& group, Direction direction) const;
  std::vector<Candidate> weigh(const Group& group, Direction direction, float margin) const;
  void report(const Group& group, Ruling ruling, std::span<const Candidate> candidates, Time now);
  Verdict verdictOnStray(const Mover& mover, Time now) const;
  void conclude(const Mover& mover, const Ruling& ruling, Time now);

  // passage_state.cpp
  void resumeVisit(Slot slot, Time time);

  // passage_sightings.cpp
  void sight(std::span<const Mover> movers, Time now);
  void sightAlone(const Mover& mover, Time now);
  bool hasRisen(const Mover& mover, float least, Time now) const;
  void emitSighting(Visit& visit, Time time);

  // passage_rivals.cpp: adjacent doors.
  Rival rivalFor(const Visit& visit, Time start, Time end) const;
  Rival rivalFor(const Mover& mover) const;
  Rival rivalFor(const Mover& mover, const Group& group) const;
  /// By how many dB this portal hears the group better than any other does.
  float marginOf(const Group& group) const;
  std::vector<const Visit*> visitsOf(const Epc& epc) const;
  const Visit* visitOf(const Epc& epc) const;

  const PortalSpec& spec_;
  Context context_;
  const std::vector<Passage*>& all_;
  TagTable<Visit> visits_;
  /// May also name slots that no longer move, or name one twice, until the next look.
  std::vector<Slot> moving_;
  PausedVisits paused_;
  Levels levels_;
  FloodWatch flood_;
  Trigger trigger_;
  OpenLoads loads_;
  Time look_due_ = kNever;
  Counter& evicted_;
  /// By Verdict.
  std::vector<Counter*> verdict_counts_;
};

}  // namespace edge::cleaning
