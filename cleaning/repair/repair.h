#pragma once

#include <deque>

#include "cleaning/output/sequencer.h"
#include "cleaning/repair/contents.h"
#include "cleaning/repair/context.h"
#include "cleaning/repair/load_repair.h"
#include "cleaning/repair/trails.h"
#include "cleaning/repair/zone_repair.h"

namespace edge::cleaning {

/// Reads the numbers of `[repair]`. Throws Error.
RepairLimits readRepairLimits(const Setting& table);

/// Adds what must have happened though no reader saw it, marked as inferred.
///
///     load -> LoadRepair -> passes -> sequencer -> ZoneRepair -> Trails -> next
class Repair final : public MovementSink {
 public:
  /// Takes its movements from `sequencer`, and tells it when they need wait no longer. Reads
  /// `[routes]` and `[[links]]`. Throws Error.
  Repair(const Setting& site, const RepairContext& context, Sequencer& sequencer,
         MovementSink& next);

  /// Reports nothing, so a rule may call it while it handles an event. It takes effect at the next
  /// deadline, which is at once.
  void setParent(const Epc& child, const Epc& parent);
  const Contents& contents() const { return contents_; }
  bool isPacked(const Epc& epc) { return contents_.find(epc) != nullptr; }

  /// False when the read is to be dropped.
  bool admit(const Read& read, const AntennaRole& role) {
    if (trails_.hasTravelTimes() && trails_.isTooFar(read, role)) return false;
    if (role.portal != PlaceId::kNowhere && !contents_.isEmpty())
      loads_.noteRead(read, role.portal);
    return true;
  }

  void onMovement(Movement movement) override { zones_.onMovement(std::move(movement)); }
  void notePass(const Pass& pass) { loads_.notePass(pass); }
  LoadRepair::Result complete(Load& load) { return loads_.complete(load); }
  /// A portal has decided about a tag, and so about what is packed in it.
  void onDecided(const Epc& epc);
  /// The earliest crossing that may still be inferred for the tag, or kNever.
  Time undecidedSince(const Epc& epc);

  Time nextDeadline() const {
    return std::min({changes_due_, zones_.nextDeadline(), trails_.nextDeadline()});
  }
  void onDeadline();
  /// Gives the movements that it is holding.
  void flush() { trails_.flush(); }

  // repair_state.cpp
  void save(ArchiveWriter& archive) const;
  /// Passes on the movements that were being held.
  void restore(ArchiveReader& archive, const SavedSite& site, Arrears& arrears);
  /// While events are recalled, in place of onDeadline(): what the deadlines gave is among them.
  void catchUp();
  /// These two give true when the stay is one that follows a parent's, and so is not the zones'.
  bool recall(const Arrival& arrival, bool by_portal);
  bool recall(const Departure& departure);
  void recall(const Pass& pass);
  void recall(const Load& load) { loads_.recall(load); }
  /// Of such a stay, or kNowhere.
  PlaceId inferredZoneOf(const Epc& epc);

 private:
  struct Change {
    Epc child;
    Epc parent;

    static void archive(auto& self, auto& archive) { archive(self.child, self.parent); }
  };

  /// Counts what is inferred on its way out.
  class Tallier final : public MovementSink {
   public:
    Tallier(Counters& counters, MovementSink& next);
    void onMovement(Movement movement) override;

   private:
    /// In the order of Movement's alternatives.
    std::array<Counter*, std::variant_size_v<Movement>> inferred_;
    MovementSink& next_;
  };

  bool isOn() const { return context_.limits.misses != 0 && !context_.layout.places().empty(); }
  void applyChanges();
  void apply(const Change& change);
  void onUnpacking(Item& child);
  void stopAwaitingLoad(Item& item);

  RepairContext context_;
  Sequencer& sequencer_;
  Tallier tallier_;
  Trails trails_;
  Contents contents_;
  LoadRepair loads_;
  ZoneRepair zones_;

  std::deque<Change> changes_;
  Time changes_due_ = kNever;
  /// The tags that the change being applied may have let go.
  std::vector<Epc> freed_;
};

}  // namespace edge::cleaning
