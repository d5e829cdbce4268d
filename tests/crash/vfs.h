#pragma once

#include <memory>

#include "core/random.h"
#include "tests/crash/fuse.h"

namespace edge::crash {

/// Gives SQLite a Disk, under the name kName, for one thread. Each change to it is a Step, and from
/// the step at which the fuse blows, none has any effect.
class Vfs {
 public:
  static constexpr const char* kName = "crash";

  struct Options {
    /// In the place of the store's own figure, which a short run would never reach.
    int pages_per_checkpoint = 0;
    /// The same as `PRAGMA synchronous = OFF`.
    bool ignores_syncs = false;
  };

  Vfs(Fuse& fuse, const Options& options);
  Vfs(const Vfs&) = delete;
  Vfs& operator=(const Vfs&) = delete;
  ~Vfs();

  /// Once every connection is closed. Without this call, the process was merely killed.
  void cutPower(Random& random);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace edge::crash
