#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/message.h"
#include "edge-agent/config/site.h"
#include "store/outbox_reader.h"

namespace edge::transport {
class Lane;
}

namespace edge::outbox {

enum class Pile { kSetAside, kUndelivered };

/// A message in the store, as an operator sees it.
struct Entry {
  /// Among those of its pile.
  std::int64_t id = 0;
  /// When it was stored or set aside, in UTC.
  Time time;
  /// Those that it waits for, or the one that refused it. None for one that is invalid.
  std::vector<std::string> uplinks;
  Message message;
};

/// The messages in a site's store. It only reads, in constant memory, and the agent may be running.
class Contents {
 public:
  /// Throws Error unless there is a store, and it is this site's.
  explicit Contents(const Site& site);

  /// Oldest first. Messages that come in meanwhile may be left out. Throws store::Damage.
  void forEach(Pile pile, const store::Selection& selection,
               const std::function<void(const Entry&)>& take);

  /// Those that the store keeps messages for.
  std::vector<std::string> uplinks() const;

 private:
  /// Throws Error unless the store keeps messages for `uplink`, or has some that it refused.
  void checkUplink(const std::string& uplink);
  void forEachSetAside(store::Selection rest, const std::function<void(const Entry&)>& take);
  void forEachUndelivered(const store::Selection& selection,
                          const std::function<void(const Entry&)>& take);
  bool waitsFor(const store::StoredMessage& stored, const std::string& uplink) const;

  store::OutboxReader reader_;
  store::OutboxState state_;
  /// Never started: they only tell which messages are whose.
  std::map<std::string, std::shared_ptr<const transport::Lane>> lanes_;
};

/// Throws Error if there is no store.
store::Address addressOf(const Site& site);

}  // namespace edge::outbox
