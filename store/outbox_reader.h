#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "store/address.h"
#include "store/commit.h"
#include "store/outbox.h"
#include "store/set_aside.h"
#include "store/sqlite.h"

namespace edge::store {

/// A read-only connection to the messages of a store in today's format. It sees only what is
/// committed, and neither waits for the writer nor holds it up. For one thread at a time.
class OutboxReader {
 public:
  explicit OutboxReader(const Address& address);

  /// The messages for `uplink` that follow `position`, in order, ending with the one that brings
  /// their footprint() to `bytes`. For "", those of every uplink.
  std::vector<StoredMessage> after(const std::string& uplink, Sequence position, std::size_t bytes);

  OutboxState state();
  /// How many messages `uplink` has yet to deliver. It counts them one by one.
  std::int64_t backlog(const std::string& uplink, Sequence position);

  /// The first of the selected messages, about `bytes` of them.
  std::vector<SetAsideMessage> setAside(const Selection& selection, std::size_t bytes);

 private:
  Database database_;
  Statement select_;
};

}  // namespace edge::store
