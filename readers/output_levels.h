#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace edge::readers {

/// The level that each output should have, and which of them a device is still to be told. They are
/// told in the order in which they were set, so that green is out before red is lit.
class OutputLevels {
 public:
  struct Output {
    std::uint16_t port = 0;
    bool state = false;
    bool owed = true;
    /// How often this level has been taken to be sent.
    int tries = 0;
  };

  void set(std::uint16_t port, bool state) {
    std::erase_if(outputs_, [&](const Output& output) { return output.port == port; });
    outputs_.push_back({port, state});
  }

  /// The first that is owed, which then no longer is; or null. Valid until the next set().
  const Output* takeNext() {
    const auto next = std::ranges::find(outputs_, true, &Output::owed);
    if (next == outputs_.end()) return nullptr;
    next->owed = false;
    ++next->tries;
    return &*next;
  }

  /// For one that was set and taken. False, and not owed again, if it has had `most_tries`.
  bool retry(std::uint16_t port, int most_tries) {
    Output& output = *std::ranges::find(outputs_, port, &Output::port);
    output.owed = output.tries < most_tries;
    return output.owed;
  }

  /// For a device that may have restarted.
  void oweAll() {
    for (Output& output : outputs_) output.owed = true;
  }

  bool empty() const { return outputs_.empty(); }

 private:
  std::vector<Output> outputs_;
};

}  // namespace edge::readers
