#pragma once

#include <cstdint>
#include <string>

#include "core/time.h"
#include "store/commit.h"
#include "store/sqlite.h"

namespace edge::store {

/// The table of messages that are kept with a reason and not sent. It keeps no count of its own,
/// since a transaction may yet be rolled back: the caller adds up the sizes returned.
class SetAside {
 public:
  struct Amount {
    std::int64_t messages = 0;
    std::int64_t bytes = 0;
  };

  explicit SetAside(Database& database);

  /// Each gives the bytes added.
  std::int64_t addFaulty(const Message& message, Time now);
  std::int64_t addRefused(const std::string& uplink, const Refusal& refusal, Time now);

  /// Removes the oldest until at least `bytes` are gone.
  Amount removeOldest(std::int64_t bytes);

  /// Reads the whole table.
  std::int64_t totalBytes();

 private:
  Statement add_faulty_;
  Statement add_refused_;
  Statement sizes_;
  Statement remove_;
};

}  // namespace edge::store
