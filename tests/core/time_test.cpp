#include "core/time.h"

#include "core/backoff.h"
#include "core/calendar.h"
#include "tests/support/support.h"

namespace edge {
namespace {

TEST_CASE("a time is printed with milliseconds, or microseconds when it has them") {
  CHECK(formatTime(test::at(1.25)) == "2026-03-02T08:00:01.250Z");
  CHECK(formatTime(test::at(1.000001)) == "2026-03-02T08:00:01.000001Z");
  CHECK(formatTime(*parseTime("2100-01-01T00:00:00Z")) == "2100-01-01T00:00:00.000Z");
}

TEST_CASE("a time may have any offset, but must have one") {
  CHECK(parseTime("2026-03-02T09:00:00+01:00") == test::at(0));
  CHECK(parseTime("2026-03-02T09:00:00.500000999+0100") == test::at(0.5));
  CHECK(parseTime("2026-03-02 09:00:00.25+01:00") == test::at(0.25));
  for (const char* bad : {"2026-03-02T08:00:00", "2026-03-02 08:00:00", "2026-02-30T08:00:00Z",
                          "infinite-future", "", "99999-01-01T00:00:00Z"}) {
    CHECK_MESSAGE(!parseTime(bad), bad);
  }
}

TEST_CASE("a duration needs a unit, and is neither negative nor endless") {
  CHECK(parseDuration("1h30m") == 90min);
  CHECK(parseDuration("0.25s") == 250ms);
  for (const char* bad : {"5", "-1s", "inf", "100000h"}) CHECK_MESSAGE(!parseDuration(bad), bad);
}

TEST_CASE("a calendar follows daylight saving and steps of the wall clock") {
  CHECK(!Calendar::inZone("Europe/Atlantis"));
  Calendar berlin = Calendar::inZone("Europe/Berlin").value();
  CHECK(berlin.utcOffset(test::at(0)) == 1h);
  berlin.step(std::chrono::days(60));
  CHECK(berlin.format(test::at(0)) == "2026-05-01T08:00:00.000Z");
  CHECK(berlin.utcOffset(test::at(0)) == 2h);
}

TEST_CASE("a backoff starts again only after a connection that lasted") {
  Backoff backoff(1s, 8s, 1);
  CHECK(backoff.after(0s) <= 1s);
  for (int attempt = 0; attempt < 5; ++attempt) CHECK(backoff.after(1s) <= 8s);
  CHECK(backoff.after(1s) >= 4s);
  CHECK(backoff.after(1min) <= 1s);
}

}  // namespace
}  // namespace edge
