#include <set>
#include <sstream>

#include "readers/simulator/recorder.h"
#include "readers/simulator/site_file.h"
#include "tests/readers/simulator/outcome.h"
#include "tests/support/support.h"

namespace edge::readers::simulator {
namespace {

std::string recordingOfBench(std::uint64_t seed) {
  Simulation simulation({"bench", seed, 1s});
  std::ostringstream both;
  record(simulation, false, both, both);
  return both.str();
}

}  // namespace

TEST_CASE("a seed always gives the same recording, and another seed another") {
  const std::string first = recordingOfBench(1);
  CHECK(first.size() > 10'000);
  CHECK(first == recordingOfBench(1));
  CHECK(first != recordingOfBench(2));
}

TEST_CASE("a fact's unread tags are exactly those that its antennas did not read") {
  Simulation simulation({"demo", 4});
  const Outcome outcome = outcomeOf(simulation);
  CHECK(outcome.facts.size() == 7);
  CHECK(outcome.contents.size() == 3);
  CHECK(outcome.time - Simulation::kStart < 30s);
  for (const Fact& fact : outcome.facts) {
    std::set<Epc> unread(fact.epcs.begin(), fact.epcs.end());
    for (const Read& read : outcome.reads) {
      const Station& station = simulation.layout().stations[indexOf(read.reader)];
      if (station.antennas[read.antenna - 1].area == fact.area &&
          read.time >= fact.start - kFactMargin && read.time <= fact.end + kFactMargin) {
        unread.erase(read.epc);
      }
    }
    CHECK(unread == std::set<Epc>(fact.unread.begin(), fact.unread.end()));
  }
}

TEST_CASE("the world forgets what is gone once its facts are told") {
  World world;
  world.layout.addBelt();
  Carrier& carton = world.add(GoodsFactory(1).carton(3), test::at(0), {{-25, 19, 0}}, false);
  carton.track.drive({{-25, 21, 0}}, 1);
  const Time crossing = carton.noteLoad(world.layout, {}, "carton");
  carton.vanish();
  std::vector<Fact> facts;
  world.retire(crossing + kFactMargin, facts);
  CHECK(facts.empty());
  CHECK(world.carriers.size() == 1);
  world.retire(crossing + kFactMargin + 1s, facts);
  CHECK(facts.size() == 1);
  CHECK(world.carriers.empty());
}

TEST_CASE("the site file says what is wired to each portal") {
  Layout layout;
  layout.addDock();
  const std::string site = siteFile(layout);
  CHECK(site.find("[portals.door-3]\ninside = [\"dock-3:1\"]\noutside = [\"dock-3:2\"]\n"
                  "trigger = \"dock-3:1\"\n") != std::string::npos);
  CHECK(site.find("[readers") == std::string::npos);
}

TEST_CASE("an unknown scenario is refused with the nearest name") {
  const std::string error = test::errorOf([] { const Simulation simulation({"dok"}); });
  CHECK(error.ends_with("did you mean 'dock'?"));
}

}  // namespace edge::readers::simulator
