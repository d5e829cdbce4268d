#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/message.h"
#include "core/time.h"

namespace edge::store {

/// A stretch of the journal. The store never looks inside. Chunks joined end to end are a valid
/// chunk, so several may come back as one; one with a checkpoint is never joined to those before.
struct JournalChunk {
  Time first;
  Time last;
  bool has_checkpoint = false;
  std::string bytes;
};

/// The state after all the journal submitted with or before it.
struct Snapshot {
  Time time;
  std::string bytes;
};

/// What reaches the disk whole or not at all, and in order.
struct Batch {
  std::vector<Message> messages;
  std::optional<JournalChunk> journal;
  std::optional<Snapshot> snapshot;
  /// If set, it is given each message of this run that has `clock_unset` and that no uplink has
  /// taken, this batch's included, and the flag is cleared. It runs on the thread that commits, and
  /// runs again on the same originals if the commit has to be repeated.
  std::function<void(Message&)> correct;

  bool empty() const { return messages.empty() && !journal && !snapshot && !correct; }
};

}  // namespace edge::store
