#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/message.h"
#include "core/time.h"
#include "store/commit.h"

namespace edge::transport {

/// What an uplink sends in one go: an EPCIS document, lines of a stream, or one other message.
struct Parcel {
  /// Its first message, by which the answer names it.
  store::Sequence first = 0;
  Message::Type type = Message::Type::kAlert;
  std::string name;
  std::string payload;
};

/// The messages between the outbox and a receiver's answer. It packs them into
/// parcels, and turns answers in any order into a position that skips nothing. It does no I/O.
///
/// A refused document is sent again event by event. So that those are not overtaken, nothing
/// follows a document that is larger than any yet accepted until it has been answered.
class Window {
 public:
  struct Limits {
    /// The receiver's, for a parcel's name and payload together. A message beyond it is refused.
    std::size_t parcel_bytes = 0;
    /// A document takes no further event beyond either of these.
    std::size_t document_events = 0;
    std::size_t document_bytes = 0;
    /// Nothing more is sent while this much is unanswered.
    std::size_t unanswered_bytes = 0;
  };

  explicit Window(const Limits& limits) : limits_(limits) {}

  /// Forgets every message, for a new connection. What refusals have taught is kept: a receiver
  /// that refuses by hanging up must not be sent the same document again.
  void restart(std::size_t parcel_bytes);

  /// How many bytes of messages to add() before next(), so that a document can be filled.
  std::size_t room() const;
  void add(std::vector<store::StoredMessage> messages);

  /// The next parcel to send, if one is ready. It takes only events that are already here.
  std::optional<Parcel> next(Time now);

  /// Gives the number of messages that were in it.
  std::size_t accept(store::Sequence first);
  void refuse(store::Sequence first, const std::string& reason);
  /// As refuse(), and later documents are smaller.
  void refuseAsTooLarge(store::Sequence first, const std::string& reason);

  /// What has been settled since the last call. The position is 0 if nothing has.
  store::Progress takeProgress();

 private:
  /// The messages of one parcel, whose sequences have no gap.
  struct Batch {
    enum class Stage { kUnsent, kSent, kSettled };

    store::Sequence first = 0;
    std::vector<Message> messages;
    Stage stage = Stage::kUnsent;
    std::size_t payload_bytes = 0;
    std::string refusal;
  };

  Batch* nextUnsent(Time now);
  Batch takeBatch(Time now);
  void takeWaiting(Batch& batch);
  bool nextWaitingContinues(const Batch& batch) const;
  std::deque<Batch>::iterator findSent(store::Sequence first);

  Limits limits_;
  /// In order of sequence, and all before those waiting.
  std::deque<Batch> batches_;
  std::deque<store::StoredMessage> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::size_t largest_accepted_ = 0;
  /// The last event of the latest refused document.
  store::Sequence alone_up_to_ = 0;
};

}  // namespace edge::transport
