#include "core/counters.h"

#include <mutex>

namespace edge {

struct Counters::State {
  std::mutex mutex;
  std::map<std::string, Counter> by_name;
};

Counters::Counters() : state_(std::make_unique<State>()) {}
Counters::~Counters() = default;

Counter& Counters::operator[](std::string_view name) {
  const std::scoped_lock lock(state_->mutex);
  return state_->by_name[std::string(name)];
}

std::map<std::string, std::uint64_t> Counters::totals() const {
  auto totals = totalsWithZeros();
  std::erase_if(totals, [](const auto& named) { return named.second == 0; });
  return totals;
}

std::map<std::string, std::uint64_t> Counters::totalsWithZeros() const {
  const std::scoped_lock lock(state_->mutex);
  std::map<std::string, std::uint64_t> totals;
  for (const auto& [name, counter] : state_->by_name) totals.emplace(name, counter.total());
  return totals;
}

}  // namespace edge
