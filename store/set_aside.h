#pragma once

#include <cstdint>
#include <string>

#include "core/time.h"
#include "store/commit.h"
#include "store/sqlite.h"

namespace edge::store {

/// The table of messages that are kept with a reason and not sent. Use it inside a transaction.
class SetAside {
 public:
  explicit SetAside(Database& database);

  void addFaulty(const Message& message, Time now);

  /// Copies the message from the outbox. False if the size cap took it while it was on its way.
  bool addRefused(const std::string& uplink, const Refusal& refusal, Time now);

  /// Removes the oldest until about `bytes` are gone or none is left. Gives how many.
  std::int64_t removeOldest(std::int64_t bytes);

 private:
  Statement add_faulty_;
  Statement add_refused_;
  Statement sizes_;
  Statement remove_;
};

}  // namespace edge::store
