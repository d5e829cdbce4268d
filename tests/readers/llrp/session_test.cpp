#include <algorithm>
#include <cmath>

#include "tests/readers/llrp/conversation.h"

namespace edge::readers::llrp {
namespace {

/// To the hundredth, as the clock map allows for drift.
double secondsOf(Time time) { return std::round(toSeconds(time - test::at(0)) * 100) / 100; }

/// The furthest that progress falls behind between now and `end`.
double worstTrail(Conversation& talk, double end) {
  double worst = 0;
  for (double second = secondsOf(talk.now); second < end; second += 0.01) {
    talk.runUntil(second);
    worst = std::max(worst, second - talk.progress());
  }
  return worst;
}

TEST_CASE("a reader that has only its uptime is anchored to our clock") {
  Conversation talk;
  talk.feed(frame(63, tlv(246, tlv(129, hexNumber(3'661'000'000, 8)) + tlv(256, "0000"))));
  CHECK(talk.typesSent() == std::vector{1});
  talk.runUntil(1);
  talk.feed(frame(61, tagWith("85" + hexNumber(3'661'250'000, 8))));
  CHECK(secondsOf(talk.reads.at(0).time) == 0.25);
}

TEST_CASE("an unset clock is mapped, and stamps are microseconds") {
  Conversation talk;
  talk.connect();
  talk.runUntil(5);
  talk.feed(frame(61, tagWith("82" + hexNumber(946'694'475'207'562, 8)) +
                          tagWith("82" + hexNumber(946'694'475'207'569, 8))));
  CHECK(talk.reads.at(0).time == test::at(5) - 7us);
  CHECK(talk.reads.at(1).time == test::at(5));
}

TEST_CASE("reads that the reader held for us keep their times, up to a minute") {
  const auto time_given = [](double seen) {
    Conversation talk;
    talk.feed(eventAt(0, tlv(256, "0000")) + frame(61, tagWith(seenAt(seen))));
    return secondsOf(talk.reads.at(0).time);
  };
  CHECK(time_given(-59) == -59);
  CHECK(time_given(-61) == 0);
}

TEST_CASE("a reader that is in use says so, and is sent nothing") {
  Conversation talk;
  talk.feed(eventAt(0, tlv(256, "0002")));
  REQUIRE(talk.session->failure());
  talk.hangUp();
  CHECK(talk.health == std::vector<std::string>{"dock down: it is in use by another client"});
  CHECK(talk.sent.empty());
}

TEST_CASE("another client's attempt does not end our connection") {
  Conversation talk;
  talk.connect();
  talk.feed(eventAt(0, tlv(256, "0004")));
  CHECK_FALSE(talk.session->failure());
}

TEST_CASE("a reader that falls silent is down after the timeout") {
  Conversation talk;
  talk.connect();
  talk.runUntil(3);
  talk.stallUntil(60);
  CHECK(talk.now == test::at(13));
  CHECK(talk.progress() < 3);
  talk.hangUp();
  CHECK(talk.health.back() == "dock down: silent for 10s");
}

TEST_CASE("a peer that is no LLRP reader is described") {
  const auto verdict = [](const char* first_bytes) {
    Conversation talk;
    talk.feed(first_bytes);
    talk.runUntil(60);
    talk.hangUp();
    return talk.health.at(0);
  };
  CHECK(verdict("15 0303 0002 0246") == "dock down: it speaks TLS; set tls = true");
  CHECK(verdict("5353482D322E30").ends_with("it is no LLRP reader: it began with 'SSH-2.0'"));
  CHECK(verdict("").ends_with("it may not be in LLRP mode, or may expect TLS"));
}

TEST_CASE("each keepalive is acknowledged, and gives a report") {
  Conversation talk;
  talk.connect();
  const int before = talk.reports;
  talk.runUntil(10);
  CHECK(talk.reports - before == 40);
  CHECK(std::ranges::count(talk.typesSent(), 72) == 40);
  talk.feed(frame(62, "", 77));
  CHECK(talk.sent.back().id == 77);
}

TEST_CASE("progress trails a quiet reader by well under a second") {
  Conversation talk;
  double bound = 0.31;
  SUBCASE("with keepalives") {}
  SUBCASE("with pings, when it sends none") {
    talk.keepalives = false;
    bound = 0.44;
  }
  talk.connect();
  talk.runUntil(1);
  CHECK(worstTrail(talk, 15) < bound);
  CHECK_FALSE(talk.session->failure());
}

TEST_CASE("progress follows a peer that only sends keepalives, at its own pace") {
  for (const double period : {0.02, 1.0, 5.0}) {
    CAPTURE(period);
    Conversation talk;
    for (int count = 1; count <= 20; ++count) {
      talk.runUntil(count * period);
      talk.feed(frame(62));
    }
    CHECK(talk.progress() == doctest::Approx(20 * period - 0.05));
  }
}

TEST_CASE("stuck keepalives do not carry progress past the backlog that follows them") {
  Conversation talk;
  talk.connect();
  talk.runUntil(2);
  talk.stallUntil(8);
  const std::uint32_t ping = talk.sent.back().id;
  for (int count = 0; count < 24; ++count) talk.feed(frame(62));
  talk.feed(frame(12, statusOf(0), ping));
  for (const double seen : {2.0, 3.5, 5.0, 6.5}) {
    talk.runUntil(secondsOf(talk.now) + 0.3);
    CHECK(talk.progress() < seen);
    talk.feed(frame(61, tagWith(seenAt(seen))) + frame(62));
    CHECK(secondsOf(talk.reads.back().time) == seen);
  }
  talk.runUntil(10);
  CHECK(worstTrail(talk, 12) < 0.31);
}

TEST_CASE("an input in a backlog keeps its place among the reads") {
  Conversation talk;
  talk.connect();
  talk.runUntil(1);
  talk.stallUntil(8);
  talk.feed(eventAt(6, tlv(248, "0002 80")));
  talk.feed(frame(61, tagWith(seenAt(2)) + tagWith(seenAt(7))));
  CHECK(secondsOf(talk.inputs.at(0).time) == 6);
  CHECK(secondsOf(talk.reads.at(0).time) == 2);
}

TEST_CASE("events on one wrong clock and tags on another both get sound times") {
  Conversation talk;
  talk.connect();
  for (const double second : {1.0, 2.0}) {
    talk.runUntil(second);
    talk.feed(eventAt(1e11 + second, tlv(248, "0001 80")) +
              frame(61, tagWith(seenAt(second - 1e9))));
    CHECK(secondsOf(talk.inputs.back().time) == second);
    CHECK(secondsOf(talk.reads.back().time) == second);
  }
}

TEST_CASE("inputs are told and outputs set while reading") {
  Conversation talk;
  talk.connect();
  talk.feed(eventAt(0, tlv(248, "0002 80")) + eventAt(0, tlv(248, "0002 00")));
  REQUIRE(talk.inputs.size() == 2);
  CHECK((talk.inputs[0].port == 2 && talk.inputs[0].state && !talk.inputs[1].state));

  talk.session->setOutput(3, true);
  talk.feed("");
  CHECK(talk.lastSent(3) == "00" + tlv(219, "0003 80"));
  CHECK(talk.reader.isReading());
  talk.session->setOutput(99, true);
  talk.feed("");
  CHECK(talk.dropped("refused_output") == 1);
}

TEST_CASE("an input that changed while the reader was away is told on its return") {
  Conversation talk;
  talk.reader.setInput(talk.now, 1, true);
  talk.connect();
  CHECK(talk.inputs.empty());
  talk.reader.onDisconnected();
  talk.reader.setInput(talk.now, 1, false);
  talk.reconnect();
  REQUIRE(talk.inputs.size() == 1);
  CHECK((talk.inputs[0].port == 1 && !talk.inputs[0].state));
}

TEST_CASE("an antenna in use is down from when it is unplugged until it shows otherwise") {
  Conversation talk("antennas = [1, 3]");
  talk.connect();
  talk.runUntil(1);
  talk.feed(eventAt(1, tlv(255, "00 0002")) + eventAt(1, tlv(255, "00 0003")) +
            frame(61, tagWith("81 0003" + seenAt(0.9))));
  CHECK(talk.health == std::vector<std::string>{"dock up", "dock:3 down: not connected"});
  talk.runUntil(2);
  SUBCASE("by an event") { talk.feed(eventAt(2, tlv(255, "01 0003"))); }
  SUBCASE("by a read") { talk.feed(frame(61, tagWith("81 0003" + seenAt(2)))); }
  SUBCASE("by its state on the next connection") { talk.reconnect(); }
  CHECK(std::ranges::count(talk.health, "dock:3 up") == 1);
}

TEST_CASE("a reader that has read nothing since it connected is flagged, until it does") {
  Conversation talk;
  talk.connect();
  talk.feed(frame(61));
  talk.runUntil(61);
  talk.feed(frame(61, tagWith()));
  talk.runUntil(130);
  CHECK(talk.health ==
        std::vector<std::string>{"dock up", "dock warning: connected, no reads", "dock up"});
}

TEST_CASE("reads that the reader says it lost are counted") {
  Conversation talk;
  talk.connect();
  talk.feed(eventAt(0, tlv(251, "")));
  CHECK(talk.dropped("reader_overflow") == 1);
}

}  // namespace
}  // namespace edge::readers::llrp
