#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "core/time.h"
#include "store/commit.h"
#include "transport/capture/answers.h"

namespace edge::transport::capture {

/// One document, of the oldest events that wait.
struct Batch {
  std::size_t events = 0;
  std::string document;
  /// For the header GS1-Extensions: `prefix=namespace`, with commas between.
  std::string extensions;
  EventMark last;
};

/// Packs events of any rules into documents that a server takes, one at a time and in order. A
/// refusal halves the next document and a success doubles it, until the event at fault stands
/// alone. It does no I/O.
class Batcher {
 public:
  struct Limits {
    std::size_t events = 0;
    std::size_t bytes = 0;
  };

  /// These hold whatever a server announces.
  explicit Batcher(Limits own) : own_(own), bytes_(own.bytes), events_(own.events) {}

  void announce(const Announced& limits);

  /// How many bytes of messages to add() before next(), so that a document can be filled.
  std::size_t room() const;
  void add(std::vector<store::StoredMessage> events);
  bool empty() const { return waiting_.empty(); }

  /// Not when empty(). Its events stay until accept() or refuse() removes them.
  Batch next(Time now) const { return pack(events_, now); }
  /// As next(), with the oldest event alone.
  Batch oldest(Time now) const { return pack(1, now); }
  /// Whether the server has said that it takes no document as large as this.
  bool exceedsAnnounced(const Batch& batch) const;

  store::Progress accept(const Batch& batch);
  /// The next document has half the events of this one.
  void narrow(const Batch& batch);
  /// Gives up on an event that was alone. Else it settles nothing, and the position is 0.
  store::Progress refuse(const Batch& batch, const std::string& reason);
  /// As refuse(), and later documents are smaller. `limits` came with the refusal.
  store::Progress refuseAsTooLarge(const Batch& batch, const std::string& reason,
                                   const Announced& limits);

 private:
  Batch pack(std::size_t most_events, Time now) const;
  store::Sequence remove(std::size_t count);

  Limits own_;
  Announced announced_;
  /// What refusals have taught.
  std::size_t bytes_;
  std::size_t events_;
  std::size_t largest_accepted_ = 0;
  std::deque<store::StoredMessage> waiting_;
  std::size_t waiting_bytes_ = 0;
};

}  // namespace edge::transport::capture
