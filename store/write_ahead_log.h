#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "store/address.h"

namespace edge::store {

/// What is in a store's write-ahead log, found without SQLite. That takes the first bad frame for
/// the end of the log, as it is after a power cut, and would silently forget the commits behind it.
struct WriteAheadLog {
  /// It opens and closes the log's index, which costs the process its locks on that. So call it
  /// only while the process has no connection to the store, or is about to give the file up.
  static WriteAheadLog scan(const Address& address);

  /// Set if a frame that had been synced is bad or gone. What a power cut leaves is not damage.
  std::optional<std::string> damage;
  /// Where in the log the latest readable version of each page is.
  std::map<std::uint32_t, std::int64_t> pages;
};

}  // namespace edge::store
