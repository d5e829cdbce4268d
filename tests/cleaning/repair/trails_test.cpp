#include "tests/cleaning/repair/yard.h"

namespace edge::test {
namespace {

constexpr const char* kOutbound = R"(
  [routes.outbound]
  checkpoints = ["rack", "wrap", "scale", "dock", "door:out"]
)";

TEST_CASE("checkpoints that a tag skipped on its route are inferred, in order") {
  Yard yard(kOutbound);
  yard.stand("rack", 0, 10, {1, 2});
  yard.cross("wrap", 30, {1});
  yard.cross("scale", 50, {1});
  yard.stand("dock", 60, 70, {1});
  yard.cross("door", 90, {1, 2});
  yard.playTo(120);
  CHECK(yard.story(1) == "+rack -rack wrap scale +dock -dock door:out");
  CHECK(yard.story(2) == "+rack -rack (wrap) (scale) (+dock) (-dock) door:out");

  const Cleaned wrapped = yard->events("pass", tag(2)).at(0);
  CHECK(wrapped.start == 10);
  CHECK(wrapped.end == doctest::Approx(30).epsilon(0.01));
  CHECK(wrapped["load_id"].isNull());
  CHECK(yard->events("load").size() == 3);
}

TEST_CASE("a route infers nothing for a tag that is not on it") {
  std::string settings = kOutbound;
  bool in = false;
  SUBCASE("it went the other way") { in = true; }
  SUBCASE("it took too long") { settings += "within = '1m'"; }
  SUBCASE("it is of other goods") { settings += "include = 'urn:epc:idpat:sscc:*.*'"; }
  SUBCASE("another route leads straight there") {
    settings += "[routes.express]\ncheckpoints = ['rack', 'door']";
  }
  Yard yard(settings);
  yard.stand("rack", 0, 10, {1});
  yard.cross("door", 90, {1, 2}, in);
  yard.playTo(120);
  CHECK(yard->counter("repair.inferred.passes") == 0);
  CHECK(yard->events("pass").size() == 2);
}

TEST_CASE("where routes differ, only what they share is inferred") {
  Yard yard(kOutbound + std::string("[routes.light]\ncheckpoints = ['rack', 'wrap', 'door']"));
  yard.stand("rack", 0, 10, {1});
  yard.stand("bin", 20, 30, {1});
  yard.cross("door", 90, {1});
  yard.playTo(120);
  CHECK(yard.story(1) == "+rack -rack +bin -bin (wrap) door:out");
}

TEST_CASE("a pass that is still being decided is not taken for a skipped one") {
  Yard yard(kOutbound);
  yard.cross("wrap", 10, {1});
  yard.cross("scale", 30, {1});
  yard.stand("dock", 30.5, 40, {1});
  yard.playTo(60);
  CHECK(yard.story(1) == "wrap scale +dock -dock");
}

TEST_CASE("a zone that only glimpses a tag is no step on its route") {
  Yard yard(kOutbound);
  SUBCASE("to start from") {
    yard.stand("rack", 10, 11, {1});
    yard.cross("scale", 30, {1});
    yard.playTo(60);
    CHECK(yard.story(1) == "+rack -rack scale");
  }
  SUBCASE("to arrive at") {
    yard.cross("wrap", 10, {1});
    yard.stand("dock", 20, 21, {1});
    yard.playTo(60);
    CHECK(yard.story(1) == "wrap +dock -dock");
  }
  SUBCASE("but it is not inferred either") {
    yard.cross("wrap", 10, {1});
    yard.stand("dock", 20, 21, {1});
    yard.cross("door", 40, {1});
    yard.playTo(60);
    CHECK(yard.story(1) == "wrap +dock -dock (scale) door:out");
  }
}

TEST_CASE("a zone that reads a tag before it has reached the portal does not double the pass") {
  Yard yard(kOutbound);
  yard.cross("wrap", 10, {1});
  yard.stand("dock", 26, 50, {1});
  yard.cross("scale", 30.5, {1});
  yard.playTo(60);
  CHECK(yard.story(1) == "wrap +dock scale -dock");
}

TEST_CASE("an arrival that is held for a skipped checkpoint is given at a stop") {
  Yard yard(kOutbound);
  yard.cross("wrap", 10, {1});
  yard.stand("dock", 20, 24, {1});
  yard.playTo(24);
  CHECK(yard.story(1) == "wrap");
  yard->cleaner().flush();
  CHECK(yard.story(1) == "wrap (scale) +dock");
}

TEST_CASE("a checkpoint whose reader was down is inferred as uncertain") {
  Yard yard(kOutbound);
  yard.stand("rack", 0, 10, {1});
  yard.playTo(15);
  yard->health(15, "wrap", "down");
  yard->health(40, "wrap", "up");
  yard.stand("dock", 60, 70, {1});
  yard.playTo(90);
  CHECK(yard.story(1) == "+rack -rack (wrap)? (scale) +dock -dock");
}

TEST_CASE("a case is inferred once at a checkpoint, by its pallet or by its route") {
  Yard yard(kOutbound);
  yard.pack({1, 2, 3}, 100);
  yard.stand("rack", 0, 10, {100, 1, 2, 3});
  yard.cross("wrap", 30, {100, 1, 2});
  yard.stand("dock", 60, 70, {100, 1, 2, 3});
  yard.playTo(90);
  CHECK(yard.story(3) == "+rack -rack (wrap) (scale) +dock -dock");
  CHECK_FALSE(yard->events("pass", tag(3)).at(0)["load_id"].isNull());
}

TEST_CASE("a jump across the floor plan is filled in with the one way there is") {
  std::string links = "[[links]]\nbetween = ['dock', 'wrap', 'bin', 'rack']\n";
  std::string expected = "+rack -rack (+bin) (-bin) (wrap) +dock -dock";
  std::uint64_t unexplained = 0;
  SUBCASE("one way") {}
  SUBCASE("two ways") {
    links += "[[links]]\nbetween = ['dock', 'scale', 'bin']";
    expected = "+rack -rack +dock -dock";
    unexplained = 1;
  }
  SUBCASE("no way") {
    links = "links = [{between = ['dock', 'wrap']}, {between = ['bin', 'rack']}]";
    expected = "+rack -rack +dock -dock";
    unexplained = 1;
  }
  Yard yard(links);
  yard.stand("rack", 0, 10, {1});
  yard.stand("dock", 60, 70, {1});
  yard.playTo(90);
  CHECK(yard.story(1) == expected);
  CHECK(yard->counter("repair.unexplained_jumps") == unexplained);
}

TEST_CASE("a missed door does not strand a tag in its old room") {
  Yard yard("links.between = ['a', 'door-ab', 'b', 'door-bc', 'c', 'door-cd', 'd']", kFourRooms);
  yard.cross("door-ab", 10, {1, 2});
  yard.cross("door-bc", 50, {1});
  yard.cross("door-cd", 100, {1, 2});
  yard.cross("door-cd", 150, {1}, true);
  yard.cross("door-ab", 200, {1}, true);
  yard.playTo(230);
  CHECK(yard.story(2) == "door-ab:out +b (-b) (door-bc:out) (+c) door-cd:out (-c) +d");
  CHECK(yard.story(1).ends_with("door-cd:in -d +c (-c) (door-bc:in) (+b) door-ab:in (-b) +a"));
}

TEST_CASE("reads from further away than the tag can have come are dropped") {
  Yard yard("[[links]]\nbetween = ['rack', 'bin', 'dock']\ntakes = '10s'");
  yard.stand("rack", 0, 10, {1}, -70);
  SUBCASE("a few cross reads") {
    yard.stand("dock", 11, 11.75, {1}, -50);
    yard.stand("rack", 12, 20, {1}, -70);
    yard.playTo(60);
    CHECK(yard.story(1) == "+rack -rack");
    CHECK(yard->counter("cleaning.dropped.too_far") == 4);
  }
  SUBCASE("but not after the time it takes") {
    yard.stand("dock", 31, 40, {1}, -50);
    yard.playTo(60);
    CHECK(yard.story(1) == "+rack -rack (+bin) (-bin) +dock -dock");
    CHECK(yard->counter("cleaning.dropped.too_far") == 0);
  }
  SUBCASE("and a zone that insists is believed") {
    yard.stand("dock", 11, 20, {1}, -50);
    yard.playTo(60);
    CHECK(yard.story(1) == "+rack -rack +dock -dock");
    CHECK(yard->counter("repair.unexplained_jumps") == 1);
  }
}

TEST_CASE("past max_trails, the tag that moved longest ago is forgotten and counted") {
  Yard yard(std::string("repair.max_trails = 2") + kOutbound);
  yard.cross("wrap", 10, {1});
  yard.cross("wrap", 30, {2, 3});
  yard.stand("dock", 60, 70, {2});
  yard.stand("dock", 80, 90, {1});
  yard.playTo(120);
  CHECK(yard.story(1) == "wrap +dock -dock");
  CHECK(yard.story(2) == "wrap (scale) +dock -dock");
  CHECK(yard->counter("repair.dropped.too_many_trails") == 2);
}

TEST_CASE("a bad route or link gives its line and cause") {
  const auto error = [](const std::string& settings) {
    return errorOf([&] { Yard yard(settings); });
  };
  CHECK(error("[routes.r]\ncheckpoints = ['rack', 'warp']") ==
        "site.toml:9:24: routes.r.checkpoints: there is no zone or portal 'warp'; did you mean "
        "'wrap'?");
  const std::initializer_list<std::pair<const char*, const char*>> cases{
      {"routes.r.checkpoints = ['rack']", "must list 2 to 64 zones or portals"},
      {"routes.r = {}", "must list 2 to 64 zones or portals"},
      {"routes.r.checkpoints = ['rack', 'door:up']", "must end in :in or :out"},
      {"routes.r.checkpoints = ['rack', 'wrap:in']", "needs a portal with inside and outside"},
      {"routes.r.checkpoints = ['rack', 'wrap', 'rack']", "is on this route twice"},
      {"zones.wrap = {}\nlinks.between = ['rack', 'wrap']", "is both a zone and a portal"},
      {"links.between = 'rack'", "must list two or more"},
      {"links.between = ['rack', 'rack']", "links a place to itself"},
      {"links.between = ['rack', 'bin', 'rack']", "are already linked"},
      {"links = ['rack', 'bin']", "must be a table"},
      {"repair.max_misses = -1", "must be a whole number from 0 to 100"}};
  for (const auto& [settings, cause] : cases) {
    const std::string message = error(settings);
    CHECK_MESSAGE(message.find(cause) != std::string::npos, message);
  }
}

}  // namespace
}  // namespace edge::test
