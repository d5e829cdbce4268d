#include "transport/backlog.h"

#include "tests/support/support.h"

namespace edge::transport {
namespace {

TEST_CASE("a backlog is exact while it waits, never too low while it drains, and ends at zero") {
  constexpr store::Sequence kLast = 3000;
  Backlog backlog;
  CHECK(backlog.count(kLast) == kLast);
  for (store::Sequence sequence = 1; sequence <= kLast; ++sequence) {
    backlog.see(sequence, sequence % 3 == 0);
    backlog.see(1, true);
  }
  CHECK(backlog.count(kLast) == 1000);
  CHECK(backlog.count(kLast + 5) == 1005);
  for (store::Sequence position = 30; position <= kLast; position += 30) {
    backlog.advanceTo(position);
    const auto left = static_cast<std::uint64_t>(kLast - position) / 3;
    CHECK(backlog.count(kLast) >= left);
    CHECK(backlog.count(kLast) < left + 256);
  }
  CHECK(backlog.count(kLast) == 0);
}

}  // namespace
}  // namespace edge::transport
