#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace edge::test {

/// Waits for another thread to make `condition` true. Only a failing test waits long.
inline bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace edge::test
