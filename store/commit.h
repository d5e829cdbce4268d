#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/message.h"
#include "store/batch.h"

namespace edge::store {

/// A message's place in the outbox: 1, 2, 3 and so on, with a jump at a repair. None is given
/// twice.
using Sequence = std::int64_t;

struct StoredMessage {
  Sequence sequence = 0;
  Message message;
  /// When it was committed, in UTC.
  Time time;
  /// The one uplink that it is retried for, or "" for all.
  std::string only_for;
};

/// About how much memory a message takes.
inline std::size_t footprint(const Message& message) {
  return sizeof message + message.body.size() + message.namespaces.size() + message.fault.size();
}

/// The same for a batch, but for its snapshot.
inline std::size_t footprint(const Batch& batch) {
  std::size_t bytes = sizeof batch + (batch.journal ? batch.journal->bytes.size() : 0);
  for (const Message& message : batch.messages) bytes += footprint(message);
  return bytes;
}

/// A message that an uplink will never deliver.
struct Refusal {
  Sequence sequence = 0;
  std::string reason;
};

/// An uplink is done with every message up to `position`: delivered, but for the `refusals`.
struct Progress {
  Sequence position = 0;
  std::vector<Refusal> refusals;
};

/// Some of the messages set aside, by id, or of those undelivered, by sequence. An empty name
/// matches any.
struct Selection {
  std::int64_t first_id = 0;
  std::int64_t last_id = std::numeric_limits<std::int64_t>::max();
  std::string uplink;
  std::string name;
};

/// What an operator wants done with messages.
struct Request {
  enum class Action {
    /// Puts messages set aside at the end of the outbox, each for the uplink that refused it.
    kRetry,
    kDiscard,
    /// With an uplink in the selection, just that one passes over all up to `last_id`.
    kDiscardUndelivered,
    /// Reads the whole file, so that any damage is found and repaired.
    kVerify,
  };

  Action action = Action::kRetry;
  Selection selection;
};

/// One transaction.
struct Commit {
  std::vector<Batch> batches;
  /// By uplink.
  std::map<std::string, Progress> progress;
  std::vector<Request> requests;
  /// Messages up to this one may have been sent, so Batch::correct leaves them as they are.
  Sequence taken = 0;
};

/// The outbox holds the messages after `removed`, up to and with `last`.
struct Extent {
  Sequence removed = 0;
  Sequence last = 0;
};

}  // namespace edge::store
