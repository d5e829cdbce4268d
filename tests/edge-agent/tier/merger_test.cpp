#include "edge-agent/tier/merger.h"

#include <fmt/core.h>

#include <random>

#include "tests/edge-agent/journal/gateway.h"

namespace edge::tier {
namespace {

using test::at;

constexpr const char* kSiteRules = R"(
CREATE STREAM seen (id INTEGER, agent TEXT);
CREATE RULE each AS SELECT id FROM seen EMIT Alert;
CREATE RULE again AS SELECT a.id FROM SEQ(seen a, seen b) BY id WITHIN 5 SECONDS
  WHERE a.agent <> b.agent EMIT Alert;
CREATE RULE alone AS SELECT a.id FROM SEQ(seen a, NOT seen b) BY id WITHIN 3 SECONDS EMIT Alert;
CREATE RULE gone AS SELECT zone FROM departure EMIT Alert;
)";

std::string lineOf(const std::string& agent, Sequence seq, double seconds, int id,
                   const char* run = "one") {
  return fmt::format(R"({{"stream":"seen","time":"{}","id":{},"agent":"{}","run":"{}","seq":{}}})",
                     formatTime(at(seconds)), id, agent, run, seq);
}

/// With the gateways `a`, `b` and `c`, and a lag of ten seconds.
struct SiteServer {
  SiteServer() { boot(0); }

  void boot(double seconds) {
    site.boot(now = seconds);
    merger = std::make_unique<Merger>(
        agents, 10s,
        Merger::Context{site.pipeline(), site.counters, [](std::string_view) {},
                        [this](const std::string& agent, const Request& request) {
                          requests.emplace_back(agent[0] - 'a', request);
                        }},
        at(now));
    advanceTo(now);
  }

  void crash() {
    merger.reset();
    site.cutPower();
  }

  void hear(std::size_t gateway, std::string_view level, const std::string& payload) {
    if (merger) merger->take(gateway, parseNotice(agents[gateway], level, payload), at(now));
  }

  void beat(std::size_t gateway, Sequence seq, const char* run = "one") {
    hear(gateway, kHeartbeatLevel,
         formatHeartbeat(agents[gateway], {run, seq, at(now),
                                           gateway == 0 ? down_at_a : std::vector<std::string>()}));
  }

  void advanceTo(double seconds) {
    now = seconds;
    if (!merger) return;
    merger->advanceTo(at(now));
    site.commit();
  }

  /// Those with a sequence number are heard each second.
  void idleUntil(int seconds, std::array<std::optional<Sequence>, 3> last,
                 const char* run = "one") {
    while (now < seconds) {
      now += 1;
      for (std::size_t gateway = 0; gateway < last.size(); ++gateway) {
        if (const auto seq = last[gateway]) beat(gateway, *seq, gateway == 0 ? run : "one");
      }
      advanceTo(now);
    }
  }

  std::uint64_t count(const char* counter) { return site.counters[counter].total(); }

  const std::vector<std::string> agents{"a", "b", "c"};
  test::Gateway site{kSiteRules, R"(gateways = { agents = ["a", "b", "c"] })"};
  std::unique_ptr<Merger> merger;
  std::vector<std::pair<std::size_t, Request>> requests;
  std::vector<std::string> down_at_a;
  double now = 0;
};

TEST_CASE("through loss, repeats, disorder and crashes, the result is that of one engine") {
  std::uint64_t requests = 0;
  for (unsigned seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    SiteServer server;
    test::Gateway reference(kSiteRules);
    reference.boot(0);
    std::array<std::vector<std::string>, 3> logs;
    std::multimap<double, std::pair<std::size_t, std::string>> on_the_way;
    for (double now = 0.5; now <= 70; now += 0.5) {
      if (now < 50 && random() % 25 == 0) {
        server.crash();
      } else if (!server.merger && random() % 2 == 0) {
        server.boot(now);
      }
      server.now = now;
      for (std::size_t gateway = 0; gateway < 3; ++gateway) {
        const std::string& agent = server.agents[gateway];
        for (auto left = now < 50 ? random() % 2 : 0; left > 0; --left) {
          const int id = static_cast<int>(random() % 8);
          reference.feed(now, "seen", fmt::format(R"("id":{},"agent":"{}")", id, agent));
          logs[gateway].push_back(lineOf(agent, logs[gateway].size() + 1, now, id));
          for (auto copies = random() % 3; copies > 0; --copies) {
            on_the_way.insert(
                {now + 0.5 * static_cast<double>(random() % 3), {gateway, logs[gateway].back()}});
          }
        }
        if (random() % 4 != 0) server.beat(gateway, logs[gateway].size());
      }
      while (!on_the_way.empty() && on_the_way.begin()->first <= now) {
        const auto [gateway, line] = on_the_way.extract(on_the_way.begin()).mapped();
        server.hear(gateway, kStreamLevel, line);
      }
      for (const auto& [gateway, asked] : std::exchange(server.requests, {})) {
        std::string lines;
        for (Sequence seq = std::max<Sequence>(asked.from, 1); seq <= asked.to; ++seq) {
          lines += '\n' + logs[gateway].at(static_cast<std::size_t>(seq - 1));
        }
        if (random() % 8 != 0)
          server.hear(gateway, kAnswerLevel, formatAnswer(asked.from, asked.to, lines));
      }
      server.advanceTo(now);
    }
    reference.advanceTo(70);
    for (const char* rule : {"each", "again", "alone"}) {
      CHECK(reference.sent(rule).size() > 10);
      CHECK(server.site.told(rule, "id") == reference.told(rule, "id"));
    }
    requests += server.count("gateways.requests");
  }
  CHECK(requests > 100);
}

TEST_CASE_FIXTURE(SiteServer, "a silent gateway holds the rest up to the lag, and no longer") {
  idleUntil(2, {0, 0, 0});
  hear(0, kStreamLevel, lineOf("a", 1, 2.5, 7));
  idleUntil(12, {1, 0, {}});
  CHECK(site.told("each", "id").empty());
  idleUntil(13, {1, 0, {}});
  CHECK(site.told("alone", "id") == "7?");

  hear(0, kStreamLevel, lineOf("a", 2, 13.5, 8));
  idleUntil(14, {2, 0, {}});
  CHECK(site.told("each", "id") == "7 8");

  idleUntil(20, {2, 0, 0});
  hear(0, kStreamLevel, lineOf("a", 3, 20.5, 9));
  idleUntil(30, {3, 0, 0});
  CHECK(site.told("alone", "id") == "7? 8? 9");
}

TEST_CASE_FIXTURE(SiteServer, "what a gateway sends from beyond the lag is used, and counted") {
  idleUntil(20, {0, 0, {}});
  hear(2, kStreamLevel, lineOf("c", 1, 3, 7));
  idleUntil(21, {0, 0, 1});
  CHECK(site.sent("each").at(0)["end"] == formatTime(at(3)));
  CHECK(count("gateways.late") == 1);
}

TEST_CASE_FIXTURE(SiteServer, "a gap that cannot be filled is reported, and casts doubt") {
  hear(0, kStreamLevel, lineOf("a", 1, 0.5, 7));
  hear(0, kStreamLevel, lineOf("a", 4, 1, 8));
  idleUntil(2, {4, 0, 0});
  REQUIRE(requests.size() == 1);
  CHECK(requests[0].second.from == 2);
  CHECK(requests[0].second.to == 3);
  SUBCASE("the gateway no longer has it") { hear(0, kAnswerLevel, formatAnswer(2, 3, "")); }
  SUBCASE("the gateway does not answer") {}
  idleUntil(40, {4, 0, 0});
  CHECK(count("gateways.lost") == 2);
  CHECK(site.told("each", "id") == "7 8");
  CHECK(site.told("alone", "id").starts_with("7?"));
}

TEST_CASE_FIXTURE(SiteServer, "after long downtime the server waits for all to catch up") {
  idleUntil(2, {0, 0, 0});
  crash();
  boot(1000);
  beat(1, 0);
  beat(2, 0);
  for (Sequence seq = 1; seq <= 4; ++seq) {
    hear(0, kStreamLevel, lineOf("a", seq, 100.0 * static_cast<double>(seq), 7));
    idleUntil(static_cast<int>(now) + 8, {std::nullopt, 0, 0});
  }
  idleUntil(1040, {4, 0, 0});
  CHECK(site.told("alone", "id") == "7 7 7 7");
  CHECK(count("gateways.late") == 0);
}

TEST_CASE_FIXTURE(SiteServer,
                  "a gateway's restart casts doubt, and its wiped store loses no event") {
  hear(0, kStreamLevel, lineOf("a", 1, 0.5, 7));
  idleUntil(1, {1, 0, 0});
  Sequence next = 2;
  SUBCASE("restarted") {}
  SUBCASE("wiped") { next = 1; }
  hear(0, kStreamLevel, lineOf("a", next, 2, 8, "two"));
  hear(0, kStreamLevel, lineOf("a", 1, 0.5, 7));
  idleUntil(9, {next, 0, 0}, "two");
  CHECK(site.told("alone", "id") == "7? 8");
}

TEST_CASE_FIXTURE(SiteServer, "a wiped gateway that has passed its old count loses no event") {
  hear(0, kStreamLevel, lineOf("a", 1, 0.5, 7));
  idleUntil(1, {1, 0, 0});
  crash();
  boot(5);
  double clock = 1.5;
  SUBCASE("with its clock set") {}
  SUBCASE("with its clock far behind") { clock = -1e9; }
  const auto anew = [clock](Sequence seq) {
    const int id = static_cast<int>(seq);
    return '\n' + lineOf("a", seq, clock + id, id, "two");
  };
  hear(0, kStreamLevel, anew(3));
  idleUntil(6, {3, 0, 0}, "two");
  REQUIRE(requests.size() == 1);
  hear(0, kAnswerLevel, formatAnswer(2, 2, anew(2), "two"));
  idleUntil(8, {3, 0, 0}, "two");
  REQUIRE(requests.size() == 2);
  CHECK(requests[1].second.from == 1);
  hear(0, kAnswerLevel, formatAnswer(1, 3, anew(1) + anew(2) + anew(3)));
  idleUntil(10, {3, 0, 0}, "two");
  CHECK(site.told("each", "id") == "7 1 2 3");
  CHECK(count("gateways.lost") == 0);
}

TEST_CASE_FIXTURE(SiteServer, "a restart with a clock that is behind is no wipe") {
  hear(0, kStreamLevel, lineOf("a", 1, 0.25, 7));
  hear(0, kStreamLevel, lineOf("a", 2, 0.5, 8));
  idleUntil(1, {2, 0, 0});
  hear(0, kHeartbeatLevel, formatHeartbeat("a", {"two", 2, at(-1e9)}));
  idleUntil(2, {std::nullopt, 0, 0});
  SUBCASE("repeats come") {
    hear(0, kStreamLevel, lineOf("a", 1, 0.25, 7));
    hear(0, kStreamLevel, lineOf("a", 2, 0.5, 8));
    CHECK(count("gateways.dropped.repeat") == 2);
  }
  SUBCASE("the server restarts") {
    crash();
    boot(2);
  }
  idleUntil(4, {3, 0, 0}, "two");
  hear(0, kAnswerLevel, formatAnswer(3, 3, '\n' + lineOf("a", 3, 3, 9, "two"), "one"));
  idleUntil(8, {3, 0, 0}, "two");
  CHECK(site.told("each", "id") == "7 8 9");
  CHECK(requests.size() == 1);
}

TEST_CASE_FIXTURE(SiteServer, "a gateway put back from a backup repeats nothing") {
  for (Sequence seq = 1; seq <= 4; ++seq) hear(0, kStreamLevel, lineOf("a", seq, 0.5, 7));
  idleUntil(1, {4, 0, 0});
  SUBCASE("at once") {}
  SUBCASE("after a start with an empty store") { idleUntil(2, {0, 0, 0}, "empty"); }
  SUBCASE("while the server is down") {
    crash();
    boot(2);
  }
  idleUntil(4, {3, 0, 0}, "three");
  REQUIRE(requests.size() == 1);
  CHECK(requests[0].second.from == 1);
  // Its history no longer has the first, and a run with no clock came between.
  const std::string lines = '\n' + lineOf("a", 2, 0.5, 7) + '\n' + lineOf("a", 3, -1e9, 8, "two");
  hear(0, kAnswerLevel, formatAnswer(1, 3, lines));
  idleUntil(6, {3, 0, 0}, "three");
  CHECK(site.told("each", "id") == "7 7 7 7 8");
  CHECK(count("gateways.lost") == 0);
}

TEST_CASE("only the latest runs are remembered") {
  const auto lineIn = [](std::size_t run, Sequence seq) {
    Line line;
    line.run = std::to_string(run);
    line.seq = seq;
    return line;
  };
  TakenLines taken;
  for (std::size_t run = 0; run <= TakenLines::kMostRuns; ++run) taken.add(lineIn(run, 5));
  CHECK(!taken.has(lineIn(0, 5)));
  CHECK(taken.has(lineIn(1, 5)));
  CHECK(!taken.has(lineIn(1, 6)));
}

TEST_CASE_FIXTURE(SiteServer,
                  "a reader that is down at a gateway casts doubt, also through a crash") {
  down_at_a = {"dock"};
  idleUntil(2, {0, 0, 0});
  crash();
  boot(20);
  hear(1, kStreamLevel, lineOf("b", 1, 3, 7));
  down_at_a.clear();
  idleUntil(22, {0, 1, 0});
  hear(1, kStreamLevel, lineOf("b", 2, 22.5, 8));
  idleUntil(30, {0, 2, 0});
  CHECK(site.told("alone", "id") == "7? 8");
}

TEST_CASE_FIXTURE(SiteServer, "a row from a gateway's downtime does not end that downtime") {
  idleUntil(1, {0, 0, 0});
  hear(1, kStreamLevel, lineOf("b", 1, 3, 7));
  idleUntil(8, {std::nullopt, 1, 0});
  hear(0, kStreamLevel, lineOf("a", 1, 2, 8, "two"));
  idleUntil(12, {1, 1, 0}, "two");
  CHECK(site.told("alone", "id") == "8? 7?");
}

TEST_CASE_FIXTURE(SiteServer, "a gateway with a slow clock is not waited for as if catching up") {
  idleUntil(1, {0, 0, 0});
  crash();
  boot(100);
  hear(0, kStreamLevel, lineOf("a", 1, 100, 7));
  for (Sequence seq = 1; seq <= 15; ++seq) {
    hear(1, kStreamLevel, lineOf("b", seq, now - 60, 8));
    idleUntil(static_cast<int>(now) + 1, {1, std::nullopt, 0});
  }
  CHECK(site.told("each", "id").find('7') != std::string::npos);
}

TEST_CASE_FIXTURE(SiteServer, "the server's own lost connection is no gateway's fault") {
  idleUntil(1, {0, 0, 0});
  merger->setConnected(false, at(now));
  idleUntil(100, {});
  merger->setConnected(true, at(now));
  hear(0, kStreamLevel, lineOf("a", 1, 50, 7));
  idleUntil(102, {1, 0, 0});
  CHECK(site.told("alone", "id") == "7");
  CHECK(count("gateways.late") == 0);
}

TEST_CASE_FIXTURE(SiteServer, "a gateway's tags are not the server's to see off") {
  hear(0, kStreamLevel,
       fmt::format(R"({{"stream":"arrival","time":"{}","epc":"3074257BF7194E4000001A85",)"
                   R"("zone":"rack-a","agent":"a","run":"one","seq":1}})",
                   formatTime(at(0.5))));
  idleUntil(2, {1, 0, 0});
  crash();
  boot(3);
  idleUntil(5, {1, 0, 0});
  const auto commits = count("store.commits");
  idleUntil(60, {1, 0, 0});
  CHECK(count("gateways.events") == 1);
  CHECK(site.sent("gone").empty());
  CHECK(count("store.commits") == commits);
}

TEST_CASE("a line cannot claim another gateway than its topic's") {
  CHECK(test::errorOf([] { parseNotice("a", kStreamLevel, lineOf("b", 1, 0, 7)); }) ==
        "it claims to be from 'b'");
}

}  // namespace
}  // namespace edge::tier
