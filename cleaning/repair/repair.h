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

 private:
  struct Change {
    Epc child;
    Epc parent;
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
