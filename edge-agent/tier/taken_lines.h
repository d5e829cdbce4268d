#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "edge-agent/tier/protocol.h"

namespace edge::tier {

/// Which lines of a gateway's latest runs have been taken. A store that is put back from a backup
/// still has some of them. It is stored.
class TakenLines {
 public:
  static constexpr std::size_t kMostRuns = 32;

  bool has(const Line& line) const {
    const auto run = std::ranges::find(runs_, line.run, &Run::first);
    return run != runs_.end() && line.seq <= run->second;
  }

  /// Also stands for all of its run before it.
  void add(const Line& line) {
    const auto run = std::ranges::find(runs_, line.run, &Run::first);
    if (run != runs_.end()) {
      run->second = line.seq;
      return;
    }
    if (runs_.size() == kMostRuns) runs_.pop_back();
    runs_.emplace(runs_.begin(), line.run, line.seq);
  }

  static void archive(auto& self, auto& archive) { archive(self.runs_); }

 private:
  using Run = std::pair<std::string, Sequence>;

  /// The latest comes first.
  std::vector<Run> runs_;
};

}  // namespace edge::tier
