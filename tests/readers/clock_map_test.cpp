#include "readers/clock_map.h"

#include <cmath>
#include <vector>

#include "tests/support/support.h"

namespace edge::readers {
namespace {

using test::at;
using Seconds = std::vector<double>;

/// A device whose clock showed `origin` microseconds at at(0), and whose progress is kept up.
class Device {
 public:
  explicit Device(std::uint64_t origin = 946'684'800'000'000) : origin_(origin) {}

  /// The times given to reads with these stamps, to the hundredth of a second.
  Seconds deliver(const Seconds& stamps, double received) {
    std::vector<DeviceTime> device_times;
    for (const double stamp : stamps) {
      device_times.push_back(deviceMicroseconds(origin_) + fromSeconds(stamp));
    }
    std::vector<Read> reads(stamps.size());
    progress_ = std::max(progress_, map_.place(reads, device_times, at(received), progress_));
    Seconds times;
    for (const Read& read : reads) {
      CHECK(read.time <= at(received));
      times.push_back(std::round(toSeconds(read.time - at(0)) * 100) / 100);
    }
    return times;
  }

  void keepalive(double received) { progress_ = at(received); }

 private:
  std::uint64_t origin_;
  ClockMap map_;
  Time progress_ = kLongAgo;
};

TEST_CASE("a clock is mapped alike whether it counts from boot, 2000, now or the year 6038") {
  for (const std::uint64_t origin : {1ULL, 946'684'800'000'000ULL, 1'772'438'400'000'000ULL,
                                     128'385'118'000'000'000ULL, 0xFFFF'FF00'0000'0000ULL}) {
    CAPTURE(origin);
    Device device(origin);
    CHECK(device.deliver({0.5, 0.75, 1}, 1) == Seconds{0.5, 0.75, 1});
    CHECK(device.deliver({1.5, 1.25}, 1.6) == Seconds{1.5, 1.25});
  }
}

TEST_CASE("the quickest delivery sets the offset") {
  Device device;
  CHECK(device.deliver({1}, 1.08) == Seconds{1.08});
  CHECK(device.deliver({2}, 2) == Seconds{2});
  CHECK(device.deliver({3}, 3.08) == Seconds{3});
}

TEST_CASE("reads without a stamp get the time of arrival") {
  ClockMap map;
  std::vector<Read> reads(3);
  const std::vector stamps{kUnstamped, deviceMicroseconds(5'000'000), kUnstamped};
  CHECK(map.place(reads, stamps, at(7), kLongAgo) == at(7));
  for (const Read& read : reads) CHECK(read.time == at(7));
  CHECK(map.timeOf(kUnstamped, at(8), at(7)) == at(8));
}

TEST_CASE("a backlog keeps its spacing, whether it comes at once or slowly") {
  Device device;
  device.deliver({1}, 1);
  CHECK(device.deliver({1, 2, 3, 4}, 9.5) == Seconds{1, 2, 3, 4});
  for (int step = 0; step <= 10; ++step) {
    CHECK(device.deliver({5.0 + step}, 10 + step / 2.0) == Seconds{5.0 + step});
  }
}

TEST_CASE("a backlog that grows keeps its spacing") {
  Device device;
  for (double second = 1; second < 10; ++second) {
    CHECK(device.deliver({second}, second * 2 - 1) == Seconds{second});
  }
}

TEST_CASE("a clock that jumps ahead is followed at once, even inside one delivery") {
  Device device;
  device.deliver({1}, 1);
  CHECK(device.deliver({1.5, 8e8 + 1.75, 8e8 + 2}, 2) == Seconds{1.5, 1.75, 2});
  CHECK(device.deliver({8e8 + 2.5}, 2.6) == Seconds{2.5});
}

TEST_CASE("a reboot is followed at once, even inside one delivery") {
  Device device;
  device.deliver({1000}, 1);
  CHECK(device.deliver({1000.5, 0.75, 1}, 2) == Seconds{1.5, 1.75, 2});
}

TEST_CASE("a clock that was set back during a silence is not taken for a backlog") {
  Device device;
  device.deliver({1}, 1);
  device.keepalive(600);
  CHECK(device.deliver({570}, 600) == Seconds{600});
}

TEST_CASE("a small step back is absorbed within seconds") {
  Device device;
  device.deliver({10}, 10);
  for (int tenth = 101; tenth < 150; ++tenth) device.deliver({tenth / 10.0 - 0.8}, tenth / 10.0);
  CHECK(device.deliver({14.2}, 15) == Seconds{15});
}

TEST_CASE("a link that stays behind after a stall is caught up with, and leaves no gap") {
  Device device;
  double previous = device.deliver({1}, 1)[0];
  for (int second = 2; second < 20; ++second) {
    const double time = device.deliver({1.0 * second}, second + 5)[0];
    CHECK(time - previous < 1.6);
    previous = time;
  }
  CHECK(previous == 24);
}

TEST_CASE("one absurd stamp harms no other") {
  Device device;
  device.deliver({1}, 1);
  CHECK(device.deliver({2, 1e11, 2}, 2) == Seconds{2, 2, 2});
  CHECK(device.deliver({2.5, 3}, 3) == Seconds{2.5, 3});
}

TEST_CASE("a clock that stands still gives way to the time of arrival") {
  Device device;
  for (double second = 1; second < 4; ++second) device.deliver({1}, second);
  CHECK(device.deliver({1}, 4) == Seconds{4});
  CHECK(device.deliver({1}, 4.5) == Seconds{4.5});
}

TEST_CASE("a clock that drifts either way is followed for hours") {
  for (const double rate : {1 - 100e-6, 1 + 100e-6}) {
    Device device;
    for (double second = 1; second < 20'000; second += 100) {
      CHECK(device.deliver({second * rate}, second) == Seconds{second});
    }
  }
}

TEST_CASE("reads that come faster than their clock ran stay in order") {
  Device device;
  CHECK(device.deliver({1, 2}, 10) == Seconds{9, 10});
  CHECK(device.deliver({3, 4}, 10.1) == Seconds{10, 10.1});
}

}  // namespace
}  // namespace edge::readers
