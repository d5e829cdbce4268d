#pragma once

#include <sys/resource.h>

#include <csignal>
#include <string>
#include <vector>

#include "store/format.h"
#include "store/outbox_reader.h"
#include "store/store.h"
#include "tests/support/support.h"

namespace edge::store {

/// Alerts whose bodies are the numbers from `first` to `last`, padded with spaces to `bytes`.
inline std::vector<Message> numbered(int first, int last, std::size_t bytes = 0) {
  std::vector<Message> messages;
  for (int number = first; number <= last; ++number) {
    std::string body = std::to_string(number);
    body.resize(std::max(body.size(), bytes), ' ');
    messages.push_back({.name = "rule", .body = body});
  }
  return messages;
}

struct StoreFolder {
  /// What an uplink at `position` would be given.
  std::vector<StoredMessage> kept(Sequence position = 0) const {
    return OutboxReader(options.address).after("", position, std::size_t{1} << 30);
  }

  std::int64_t ask(std::string_view sql) const {
    return Database(options.address.file(), Database::Access::kRead).integer(sql);
  }

  test::TempFolder folder;
  Counters counters;
  Store::Options options{{folder.path() / "state"}, "dock", {{"plant"}}, {}, 1 << 20};
};

/// While this lives, the kernel refuses the process every write to a file, as a full disk would.
class UnwritableDisk {
 public:
  UnwritableDisk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit nothing{0, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &nothing);
  }
  UnwritableDisk(const UnwritableDisk&) = delete;
  UnwritableDisk& operator=(const UnwritableDisk&) = delete;
  ~UnwritableDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

}  // namespace edge::store
