#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/message.h"

namespace edge::store {

/// A message's place in the outbox: 1, 2, 3 and so on, never given twice by one store.
using Sequence = std::int64_t;

struct StoredMessage {
  Sequence sequence = 0;
  Message message;
};

/// About how much memory a message takes.
inline std::size_t footprint(const Message& message) {
  return sizeof message + message.body.size() + message.namespaces.size() + message.fault.size();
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

/// What reaches the disk together or not at all.
struct Commit {
  std::vector<Message> messages;
  /// By uplink.
  std::map<std::string, Progress> progress;
};

/// The outbox holds every message after `removed`, up to and with `last`.
struct Extent {
  Sequence removed = 0;
  Sequence last = 0;
};

}  // namespace edge::store
