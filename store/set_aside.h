#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/time.h"
#include "store/commit.h"
#include "store/sqlite.h"

namespace edge::store {

/// A message that is kept and not sent. Its `fault` is the reason.
struct SetAsideMessage {
  /// Never given twice by one store.
  std::int64_t id = 0;
  Time time;
  /// The one that refused it, or "" if it was invalid from the start.
  std::string uplink;
  Message message;
};

/// The first of the selected messages, about `bytes` of them.
std::vector<SetAsideMessage> selectSetAside(Database& database, const Selection& selection,
                                            std::size_t bytes);

struct SetAsideState {
  static SetAsideState load(Database& database);

  std::int64_t count = 0;
  std::int64_t last_id = 0;
};

/// Changes the table of messages set aside, and `state` with it. Use it inside a transaction.
class SetAside {
 public:
  SetAside(Database& database, SetAsideState& state);

  void addFaulty(const Message& message, std::string_view reason, Time now);
  void addRefused(const Message& message, const std::string& uplink, const Refusal& refusal,
                  Time now);
  void remove(std::int64_t id);

  /// Removes the oldest until about `bytes` are gone or none is left. Gives how many.
  std::int64_t removeOldest(std::int64_t bytes);

 private:
  SetAsideState& state_;
  Statement insert_;
  Statement sizes_;
  Statement remove_;
};

}  // namespace edge::store
