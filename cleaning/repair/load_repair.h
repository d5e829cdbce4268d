#pragma once

#include <vector>

#include "cleaning/repair/contents.h"
#include "cleaning/repair/context.h"

namespace edge::cleaning {

/// Completes a portal's loads with the packed tags that it did not read.
class LoadRepair {
 public:
  /// What became of one load.
  struct Result {
    std::vector<Pass> inferred;
    /// Every tag for which undecidedSince() may have changed.
    std::vector<Epc> decided;
  };

  LoadRepair(const RepairContext& context, Contents& contents)
      : context_(context), contents_(contents) {}

  /// For each read by a portal.
  void noteRead(const Read& read, PlaceId portal);
  /// For each pass that a portal saw.
  void notePass(const Pass& pass);

  /// Fills in `inferred_epcs`.
  Result complete(Load& load);

  /// The earliest crossing that may still be inferred for the item, or kNever.
  Time undecidedSince(const Item& item) const;

  /// Takes from reported passes and loads what they show of who travels with whom.
  void recall(const Pass& pass);
  void recall(const Load& load);

 private:
  const RepairContext& context_;
  Contents& contents_;
};

}  // namespace edge::cleaning
