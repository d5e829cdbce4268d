#include "readers/modbus/poller.h"

#include <fmt/core.h>

#include <deque>
#include <functional>

#include "core/log.h"
#include "tests/support/support.h"

namespace edge::readers::modbus {
namespace {

/// A Poller on a bus in virtual time, where register N of unit U holds 1000 U + N.
class VirtualBus {
 public:
  explicit VirtualBus(const std::string& keys)
      : options(Options::parse(Setting::parse("[bus]\naddress = 'plc'\n" + keys)["bus"])) {
    log::setLevel(log::Level::kError);
  }
  ~VirtualBus() { log::setLevel(log::Level::kInfo); }

  static Reply rightReplyTo(const Request& request) {
    Reply reply;
    for (int i = 0; i < request.count; ++i) {
      reply.values.push_back(
          static_cast<std::uint16_t>(1000 * request.first.unit + request.first.address + i));
    }
    return reply;
  }

  void runFor(Duration span, const std::function<Reply(const Poller::Step&)>& device) {
    for (const Time end = now + span; now < end;) {
      const auto step = poller.next(now);
      if (!step) {
        REQUIRE(poller.deadline() > now);
        now = poller.deadline();
        continue;
      }
      const Reply reply = device(*step);
      now += reply.outcome == Reply::Outcome::kUnanswered ? options.timeout : 1ms;
      poller.onReply(reply, now);
    }
    for (const Observation& seen : reporter.take(now).value_or(Report()).others) {
      if (const auto* it = std::get_if<Reading>(&seen)) readings[it->sensor].push_back(it->value);
      if (const auto* it = std::get_if<Health>(&seen)) states[it->source] = it->state;
    }
  }

  /// Each sensor is named for the value that it should have.
  void checkReadings() const {
    for (const auto& entry : readings) {
      CHECK(std::ranges::count(entry.second, std::stoi(entry.first)) == std::ssize(entry.second));
    }
  }

  Options options;
  Counters counters;
  Reporter reporter{"bus", {}, counters};
  Poller poller{options, reporter};
  Time now = test::at(0);
  std::map<std::string, std::vector<double>> readings;
  std::map<std::string, std::string> states;
};

std::string sensorsAt(const std::set<int>& values) {
  std::string keys;
  for (const int value : values) {
    keys += fmt::format(
        "sensors.{} = {{ unit_id = {}, table = 'input', address = {}, type = 'int16' }}\n", value,
        value / 1000, value % 1000);
  }
  return keys;
}

Reply noAnswer() { return {Reply::Outcome::kUnanswered, {}, "no answer"}; }

TEST_CASE("planned reads cover each point once, whole, and within the limits") {
  Random random(11);
  for (int round = 0; round < 100; ++round) {
    const ReadLimits limits{4 + static_cast<int>(random.below(122)),
                            static_cast<int>(random.below(20))};
    std::vector<Point> points(1 + random.below(60));
    std::vector<const Point*> all;
    for (Point& point : points) {
      point.place = {static_cast<std::uint8_t>(random.below(2)),
                     static_cast<Table>(random.below(4)), static_cast<int>(random.below(200))};
      point.format.words = holdsBits(point.place.table) ? 1 : 1 << random.below(3);
      all.push_back(&point);
    }
    std::vector<const Point*> covered;
    for (const Block& block : planReads(all, limits)) {
      const Request& read = block.request;
      CHECK((holdsBits(read.first.table) || read.count <= limits.longest));
      int end = read.first.address;
      for (const Point* point : block.points) {
        CHECK(Place{point->place.unit, point->place.table, read.first.address} == read.first);
        CHECK(point->place.address >= read.first.address);
        CHECK(point->place.address - end <= limits.widest_gap);
        end = std::max(end, point->end());
        covered.push_back(point);
      }
      CHECK(end == read.first.address + read.count);
    }
    std::ranges::sort(covered);
    CHECK(covered == all);
  }
}

TEST_CASE("neighbouring registers are read together") {
  VirtualBus bus(sensorsAt({1000, 1001, 1010, 1500}));
  std::vector<int> counts;
  bus.runFor(500ms, [&](const Poller::Step& step) {
    counts.push_back(step.request.count);
    return VirtualBus::rightReplyTo(step.request);
  });
  CHECK(counts == std::vector{11, 1});
}

TEST_CASE("every register that exists is read, whether holes are refused or ignored") {
  Random random(7);
  for (int round = 0; round < 20; ++round) {
    std::set<int> wanted;
    while (wanted.size() < 10) wanted.insert(1000 + static_cast<int>(random.below(24)));
    std::set<int> present = wanted;
    present.erase(std::next(present.begin(), random.below(present.size())));
    VirtualBus bus(sensorsAt(wanted));
    bus.runFor(5min, [&](const Poller::Step& step) {
      Reply reply = VirtualBus::rightReplyTo(step.request);
      if (std::ranges::all_of(reply.values, [&](int it) { return present.contains(it); }))
        return reply;
      return round % 2 == 0 ? Reply{Reply::Outcome::kNoSuchPlace, {}, "refused"} : noAnswer();
    });
    bus.checkReadings();
    for (const int value : wanted) {
      CAPTURE(round);
      CHECK(bus.readings.contains(std::to_string(value)) == present.contains(value));
    }
  }
}

TEST_CASE("a dead unit takes little from the others, and is found when it returns") {
  VirtualBus bus("poll = '100ms'\n" + sensorsAt({1000, 2000, 2100, 2200, 2300}));
  bus.runFor(10min, [](const Poller::Step& step) {
    return step.request.first.unit == 2 ? noAnswer() : VirtualBus::rightReplyTo(step.request);
  });
  CHECK(bus.readings["1000"].size() > 6000 * 90 / 100);
  CHECK(bus.states["bus"] == "up");
  CHECK(bus.states["2300"] == "down");
  bus.runFor(11s, [](const Poller::Step& step) { return VirtualBus::rightReplyTo(step.request); });
  CHECK(bus.states["2300"] == "up");
  bus.runFor(5s, [](const Poller::Step&) { return noAnswer(); });
  CHECK(bus.states["bus"] == "down");
}

TEST_CASE("replies that come late, in order, never give a wrong value") {
  Random random(13);
  VirtualBus bus("poll = '100ms'\n" + sensorsAt({1000, 1100, 1200, 1201}));
  std::deque<Reply> on_their_way;
  bus.runFor(10min, [&](const Poller::Step& step) {
    on_their_way.push_back(VirtualBus::rightReplyTo(step.request));
    if (random.chance(0.1)) return noAnswer();
    Reply first = on_their_way.front();
    on_their_way.pop_front();
    const bool fits = std::ssize(first.values) == step.request.count;
    // The driver lets the line fall quiet after a trial, and after a reply that does not fit.
    if (step.is_trial || !fits) on_their_way.clear();
    return fits ? first : noAnswer();
  });
  CHECK(bus.readings["1100"].size() > 100);
  bus.checkReadings();
}

TEST_CASE("outputs go first and in order, but not those of a dead unit") {
  VirtualBus bus(sensorsAt({1000}) + R"(
    outputs.1 = { reference = '00001' }
    outputs.2 = { reference = '00002' }
    outputs.3 = { reference = '00003', unit_id = 2 })");
  std::string asked;
  const auto device = [&](const Poller::Step& step) {
    const Request& request = step.request;
    asked += request.write ? fmt::format("{}={:d} ", request.first.address, *request.write) : "r ";
    return request.first.unit == 2 ? noAnswer() : VirtualBus::rightReplyTo(request);
  };
  bus.runFor(2s, device);
  asked.clear();
  for (const int port : {3, 2, 1}) {
    bus.poller.setOutput(
        *bus.options.findPort(Point::Role::kOutput, static_cast<std::uint16_t>(port)), port == 1);
  }
  bus.now += 1min;
  bus.runFor(2ms, device);
  CHECK(asked == "1=0 0=1 ");
  CHECK(bus.poller.unwritten().size() == 1);
}

}  // namespace
}  // namespace edge::readers::modbus
