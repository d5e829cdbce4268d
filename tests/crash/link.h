#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/random.h"
#include "store/outbox_reader.h"
#include "tests/crash/fuse.h"
#include "tests/crash/judge.h"
#include "tests/crash/sabotage.h"
#include "transport/window.h"

namespace edge::crash {

/// What the parts of one simulated agent share.
struct Stage {
  Random& random;
  Fuse& fuse;
  Judge& judge;
  Sabotage sabotage;
};

/// One uplink during one run: the agent's Window, a connection that keeps order and can break, and
/// a receiver that answers in any order. The receiver refuses large parcels, and that of the uplink
/// `cloud` refuses the rule `late` too.
class Link {
 public:
  Link(std::string uplink, store::Sequence position, const Stage& stage);

  /// Takes a few steps. What it has settled is added to `progress`.
  void work(store::OutboxReader& outbox, Time utc, store::Progress& progress);

  /// Some of what is on its way still arrives, and no answer does.
  void breakConnection();

 private:
  struct Answer {
    enum class Verdict { kAccepted, kRefused, kTooLarge };

    store::Sequence first = 0;
    Verdict verdict = Verdict::kAccepted;
  };

  void send(store::OutboxReader& outbox, Time utc);
  void receive();
  void takeAnswer();

  std::string uplink_;
  Stage stage_;
  transport::Window window_;
  store::Sequence position_;
  store::Sequence read_up_to_;
  store::Sequence newest_sent_ = 0;
  bool has_broken_ = false;
  std::deque<transport::Parcel> on_the_wire_;
  std::vector<Answer> answers_;
};

}  // namespace edge::crash
