#pragma once

#include <functional>
#include <map>
#include <vector>

#include "cleaning/output/findings.h"
#include "core/archive.h"

namespace edge::cleaning {

/// Releases each tag's movements in the order they happened. A pass takes seconds to decide and an
/// arrival none, so a movement waits while a portal may yet find an earlier pass.
class Sequencer final : public MovementSink {
 public:
  /// The earliest crossing that a portal may still report for a tag, or kNever.
  using UndecidedSince = std::function<Time(const Epc&)>;

  Sequencer(UndecidedSince undecided_since, MovementSink& next)
      : undecided_since_(std::move(undecided_since)), next_(next) {}

  void onMovement(Movement movement) override;

  /// To be called when a portal has decided about the tag, after it has handed in any pass.
  void release(const Epc& epc);

  /// As saveMovements() does. A restored sequencer has nothing to wait for, so it takes none back.
  void save(ArchiveWriter& archive) const;

 private:
  UndecidedSince undecided_since_;
  MovementSink& next_;
  /// Each in the order they happened.
  std::map<Epc, std::vector<Movement>> held_;
};

}  // namespace edge::cleaning
