#pragma once

#include <map>

#include "cleaning/output/emitter.h"
#include "cleaning/repair/repair.h"
#include "cleaning/state/arrears.h"

namespace edge::cleaning {

/// Brings the stages into line with what has been reported, after a restart. It stands just before
/// the emitter: until settle(), whatever reaches it is kept among the arrears.
class Recovery final : public MovementSink {
 public:
  /// Everything referred to outlives it.
  struct Context {
    const Layout& layout;
    PlaceNames& names;
    Zones& zones;
    Portals& portals;
    Repair& repair;
    PortalListener& listener;
    Emitter& emitter;
  };

  explicit Recovery(const Context& context) : context_(context) {}

  void begin() { under_way_ = true; }
  bool isUnderWay() const { return under_way_; }
  Arrears& arrears() { return arrears_; }

  void onMovement(Movement movement) override;

  void recall(const Movement& movement);
  void recall(const Load& load);

  /// Reports the arrears. `stopped` is the last time that is known of the run before.
  void settle(Time stopped);

  /// It has something to save only while it is under way.
  void save(ArchiveWriter& archive) const;
  void restore(ArchiveReader& archive, const SavedSite& site);

 private:
  /// Leaves each stage as if it had made the movement itself.
  void assume(const Movement& movement);
  void assume(const Arrival& arrival);
  void assume(const Departure& departure);
  void assume(const Pass& pass);
  void agreeWith(const Arrival& stay);

  Context context_;
  Arrears arrears_;
  /// Passes between zones, until the move that they bring about is known to have been reported.
  std::map<Epc, Pass> carrying_;
  bool under_way_ = false;
};

}  // namespace edge::cleaning
