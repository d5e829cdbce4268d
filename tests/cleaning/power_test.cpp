#include "cleaning/power.h"

#include <doctest/doctest.h>

namespace edge::cleaning {
namespace {

TEST_CASE("power and decibels agree with the C library") {
  for (int centi_dbm = -12000; centi_dbm <= 12800; centi_dbm += 175) {
    const double exact = std::pow(10, centi_dbm / 1000.0);
    CHECK(std::abs(powerOf(static_cast<std::int16_t>(centi_dbm)) / exact - 1) < 1e-6);
    CHECK(std::abs(decibelsOf(exact) - centi_dbm / 100.0) < 0.001);
  }
  CHECK(powerOf(-32768) == powerOf(-12000));
  CHECK(powerOf(32767) == powerOf(12800));
}

}  // namespace
}  // namespace edge::cleaning
