#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace edge {

/// A total that only grows. Any thread may add or read.
class Counter {
 public:
  void add(std::uint64_t amount = 1) { total_.fetch_add(amount, std::memory_order_relaxed); }
  std::uint64_t total() const { return total_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> total_{0};
};

/// Every counter of one agent. Names are `stage.what`, and `stage.dropped.reason` for whatever
/// was thrown away. Safe for any thread.
class Counters {
 public:
  Counters();
  ~Counters();

  /// Makes the counter on first use. Look it up once and keep it: it lives as long as this.
  Counter& operator[](std::string_view name);

  /// The counters that are not zero.
  std::map<std::string, std::uint64_t> totals() const;
  std::map<std::string, std::uint64_t> totalsWithZeros() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace edge
