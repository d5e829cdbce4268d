#include "edge-agent/commission/diagnosis.h"

#include <fmt/core.h>

#include <cstdlib>
#include <numeric>

#include "edge-agent/commission/hearing.h"
#include "edge-agent/commission/listener.h"
#include "edge-agent/commission/report.h"
#include "tests/edge-agent/commission/walker.h"
#include "tests/support/support.h"

namespace edge::test {
namespace {

using commission::Notes;
using Hall = readers::simulator::Layout;

/// Each draws the hall's echoes anew. $EDGE_WALK_SEEDS asks for more.
std::vector<std::uint64_t> walkSeeds() {
  const char* given = std::getenv("EDGE_WALK_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  std::vector<std::uint64_t> seeds(given == nullptr ? 2 : std::stoul(given));
  std::iota(seeds.begin(), seeds.end(), 1);
  return seeds;
}

Hall dockHall() {
  Hall hall;
  hall.addDock();
  return hall;
}

/// Doors 3 and 4 share the third reader. Each has an inside and then an outside antenna, and door 3
/// has a photocell.
const commission::Scope kSmallDoors{.only = {"door-3", "door-4"}};
constexpr ReaderId kDock3{2};

auto& smallDoorAntennas(Walker& walker) { return walker.built.stations[2].antennas; }

auto replacing(std::string from, std::string to) {
  return [from = std::move(from), to = std::move(to)](std::string& text) {
    text.replace(text.find(from), from.size(), to);
  };
}

auto appending(std::string tables) {
  return [tables = std::move(tables)](std::string& text) { text += tables; };
}

void forEachOutcome(Notes& notes, const std::function<void(commission::Outcome&)>& change) {
  for (auto& outcome : notes.outcomes) {
    if (outcome) change(*outcome);
  }
}

void weaken(Notes& notes, const std::vector<int>& antennas, int decibels) {
  forEachOutcome(notes, [&](commission::Outcome& outcome) {
    for (Read& read : outcome.reads) {
      if (read.reader != kDock3 || std::ranges::count(antennas, read.antenna) == 0) continue;
      read.centi_dbm = static_cast<std::int16_t>(read.centi_dbm.value_or(0) - 100 * decibels);
    }
    std::erase_if(outcome.reads, [](const Read& read) { return read.centi_dbm < -8000; });
  });
}

/// There is one finding, and it has these words.
void checkSole(const std::string& findings, const std::vector<std::string>& parts) {
  INFO(findings);
  CHECK(std::ranges::count(findings, '\n') == 1);
  for (const std::string& part : parts) CHECK_MESSAGE(findings.find(part) != findings.npos, part);
}

TEST_CASE("commission: a sound dock and its racks give no finding") {
  Hall hall = dockHall();
  hall.addStorage();
  const Walker walker(hall);
  for (const std::uint64_t seed : walkSeeds()) {
    CAPTURE(seed);
    const Notes notes = walker.walk(seed);
    CHECK(walker.findings(notes) == "");
    const auto diagnosis = commission::diagnose(walker.plan, notes);
    CHECK(diagnosis.coverage.size() == hall.areas.size());
    CHECK(commission::hasPassed(notes, diagnosis));
  }
}

void checkSwapOf(std::size_t first, std::size_t second, std::uint64_t seed) {
  CAPTURE(seed);
  Walker small(dockHall(), kSmallDoors);
  std::swap(smallDoorAntennas(small)[first], smallDoorAntennas(small)[second]);
  checkSole(small.findings(small.walk(seed)), {"are swapped", fmt::format("dock-3:{} (", first + 1),
                                               fmt::format("dock-3:{} (", second + 1)});

  Walker large(dockHall(), {.only = {"door-1"}});
  std::swap(large.built.stations[0].antennas[first], large.built.stations[0].antennas[second]);
  const std::string findings = large.findings(large.walk(seed));
  const bool same_side = first % 2 == second % 2;
  if (same_side) CHECK(findings == "");
  if (!same_side) checkSole(findings, {"are swapped"});
}

TEST_CASE("commission: each swap of two cables is named, unless it makes no difference") {
  for (std::size_t first = 0; first < 4; ++first) {
    for (std::size_t second = first + 1; second < 4; ++second) {
      for (const std::uint64_t seed : walkSeeds()) checkSwapOf(first, second, seed);
    }
  }
}

TEST_CASE("commission: a swap comes with the lines of the site file that fit it") {
  Walker walker(dockHall(), kSmallDoors);
  std::swap(smallDoorAntennas(walker)[0], smallDoorAntennas(walker)[1]);
  CHECK(walker.findings(walker.walk()) ==
        "fault: The antennas dock-3:1 (door-3 inside) and dock-3:2 (door-3 outside) are swapped. "
        "Swap the two cables. Or write inside = [\"dock-3:2\"] under [portals.door-3], and "
        "outside = [\"dock-3:1\"] under [portals.door-3].\n");
}

TEST_CASE("commission: three cables in a ring are each named") {
  Walker walker(dockHall(), kSmallDoors);
  auto& antennas = smallDoorAntennas(walker);
  std::rotate(antennas.begin(), antennas.begin() + 1, antennas.begin() + 3);
  const std::string findings = walker.findings(walker.walk());
  INFO(findings);
  CHECK(std::ranges::count(findings, '\n') == 3);
  CHECK(findings.find("door-3 inside is on dock-3:3, which the site file gives to door-4 inside") !=
        findings.npos);
}

TEST_CASE("commission: a walk alone shows swapped sides") {
  Walker walker(dockHall(), {.only = {"door-4"}, .skip = {"antennas"}});
  std::swap(smallDoorAntennas(walker)[2], smallDoorAntennas(walker)[3]);
  checkSole(walker.findings(walker.walk()),
            {"'door-4 walk out' gave a pass in at door-4", "exchange inside and outside"});
}

TEST_CASE("commission: a dead antenna is not taken for a swap with the one that faces it") {
  for (std::size_t dead = 0; dead < 4; ++dead) {
    Walker walker(dockHall(), {.only = {"door-1"}});
    walker.built.stations[0].antennas[dead].power_dbm = -60;
    const std::string name = fmt::format("dock-1:{}", dead + 1);
    for (const std::uint64_t seed : walkSeeds()) {
      Notes notes = walker.walk(seed);
      checkSole(walker.findings(notes), {"fault: The antenna " + name, "did not hear the tag"});
      notes.down[name] = "not connected";
      checkSole(walker.findings(notes), {"fault: The reader finds no antenna on " + name});
    }
  }
}

TEST_CASE("commission: nor is the next zone taken for the only antenna that is tried") {
  Hall hall;
  hall.addStorage();
  const Walker walker(hall, {.only = {"rack-a"}, .skip = {"walks"}});
  const Read afar{
      .reader = walker.plan.readers.find("storage").value(), .antenna = 3, .centi_dbm = -6400};
  const Notes notes{.outcomes = {commission::Outcome{.reads = {afar}}}};
  checkSole(walker.findings(notes), {"The antenna storage:2 (rack-a) did not hear the tag"});
}

TEST_CASE("commission: a cable in a spare port is found there") {
  Walker walker(dockHall(), kSmallDoors);
  auto& antennas = smallDoorAntennas(walker);
  antennas.push_back(antennas[3]);
  antennas[3].power_dbm = -60;
  Notes notes = walker.walk();
  notes.down["dock-3:4"] = "not connected";
  checkSole(walker.findings(notes), {"door-4 outside is on dock-3:5", "outside = [\"dock-3:5\"]"});
}

TEST_CASE("commission: a lossy cable is a warning") {
  const Walker walker(dockHall(), {.only = kSmallDoors.only, .skip = {"walks"}});
  Notes notes = walker.walk();
  weaken(notes, {2}, 22);
  checkSole(walker.findings(notes), {"warning: The antenna dock-3:2 (door-3 outside)", "weaker"});
}

TEST_CASE("commission: the margin falls with the signal") {
  const Walker walker(dockHall(), {.only = {"door-4"}, .skip = {"antennas"}});
  Notes notes = walker.walk();
  const auto margin = [&] {
    return commission::diagnose(walker.plan, notes).coverage.at(0).margin;
  };
  const double sound = margin();
  CHECK(sound >= 6);
  weaken(notes, {1, 2, 3, 4}, 20);
  CHECK(margin() < sound - 6);
  INFO(commission::summaryOf(walker.plan, notes, commission::diagnose(walker.plan, notes)));
  CHECK(walker.findings(notes).find("The read margin of door-4 is only") != std::string::npos);
}

TEST_CASE("commission: a floor in the site file counts against the margin") {
  const commission::Scope scope{.only = {"door-4"}, .skip = {"antennas"}};
  const Walker walker(dockHall(), scope, appending("min_rssi = -55\n"));
  const auto coverage = commission::diagnose(walker.plan, walker.walk()).coverage.at(0);
  CHECK(coverage.margin == doctest::Approx(coverage.strength + 55));
}

TEST_CASE("commission: a door that looks into the next one is told to quieten") {
  Walker walker(dockHall(), {.only = {"door-4"}});
  for (std::size_t index = 0; index < 2; ++index) {
    smallDoorAntennas(walker)[index].position = smallDoorAntennas(walker)[index + 2].position;
    smallDoorAntennas(walker)[index].aim = smallDoorAntennas(walker)[index + 2].aim;
    smallDoorAntennas(walker)[index].power_dbm = 26;
  }
  const std::string findings = walker.findings(walker.walk());
  INFO(findings);
  CHECK(findings.find("Cross reads: door-3 hears a tag in door-4") != findings.npos);
}

TEST_CASE("commission: a zone that its neighbour outshouts is a fault") {
  Hall hall;
  hall.addStorage();
  Walker walker(hall, {.only = {"rack-a"}, .skip = {"antennas"}});
  auto& antennas = walker.built.stations[1].antennas;
  antennas[2].position = antennas[1].position - readers::simulator::Vec{0, -0.4, 1.2};
  checkSole(walker.findings(walker.walk()), {"fault: Cross reads: rack-b", "Quieten rack-b"});
}

TEST_CASE("commission: each fault of a trigger is named") {
  const commission::Scope scope{.only = {"door-3"}, .skip = {"antennas"}};
  const Walker walker(dockHall(), scope);
  Notes notes = walker.walk();
  REQUIRE(walker.findings(notes) == "");
  const auto change_inputs = [&](const std::function<void(Input&)>& change) {
    forEachOutcome(notes, [&](auto& outcome) { std::ranges::for_each(outcome.inputs, change); });
  };
  std::vector<Input>& second_walk = notes.outcomes.back().value().inputs;
  std::vector<std::string> expected;
  SUBCASE("dead") {
    forEachOutcome(notes, [](auto& outcome) { outcome.inputs.clear(); });
    expected = {"fault: The trigger dock-3:1 of door-3 did not change."};
  }
  SUBCASE("on another input") {
    change_inputs([](Input& input) { input.port = 2; });
    expected = {"but dock-3:2 did", "trigger = \"dock-3:2\" under [portals.door-3]"};
  }
  SUBCASE("inverted") {
    change_inputs([](Input& input) { input.state = !input.state; });
    expected = {"the wrong way round", "write trigger_state = false"};
  }
  SUBCASE("latched") {
    second_walk.pop_back();
    expected = {"did not change back"};
  }
  SUBCASE("mounted too high") {
    second_walk.clear();
    expected = {"missed a walk"};
  }
  SUBCASE("chattering") {
    const Input last = second_walk.back();
    for (int change = 1; change <= 12; ++change) {
      second_walk.push_back({last.time + change * 1ms, last.reader, last.port, change % 2 == 1});
    }
    expected = {"warning", "changed 14 times"};
  }
  checkSole(walker.findings(notes), expected);
}

TEST_CASE("commission: a trigger that the site file inverts is judged by that") {
  const Walker walker(
      dockHall(), {.only = {"door-3"}, .skip = {"antennas"}},
      replacing("trigger = \"dock-3:1\"", "trigger = \"dock-3:1\"\ntrigger_state = false"));
  checkSole(walker.findings(walker.walk()), {"write trigger_state = true"});
}

TEST_CASE("commission: a filter that drops the test tag is suspected") {
  const Walker walker(dockHall(), {.only = {"door-4"}, .skip = {"antennas"}},
                      appending("include = \"urn:epc:idpat:sscc:*.*\"\n"));
  checkSole(walker.findings(walker.walk()), {"gave no pass", "include, exclude and min_rssi"});
}

TEST_CASE("commission: only goods that stand in the door are remarked on") {
  const Walker walker(dockHall(), {.only = {"door-4"}, .skip = {"antennas"}});
  Notes notes = walker.walk();
  notes.background[notes.tag] = {{{kDock3, 3}, -40}};
  notes.background[Epc::parse("AA01")] = {{{kDock3, 3}, -74}, {{kDock3, 1}, -40}};
  CHECK(walker.findings(notes) == "");
  notes.background[Epc::parse("AA02")] = {{{kDock3, 4}, -48}};
  checkSole(walker.findings(notes), {"warning: 1 other tag lay", "AA02, at -48 dBm"});
}

TEST_CASE("commission: without RSSI it claims no swap and no margin") {
  const Walker walker(dockHall(), {.only = kSmallDoors.only, .skip = {"walks"}});
  Notes notes = walker.walk();
  forEachOutcome(notes, [](auto& outcome) {
    for (Read& read : outcome.reads) read.centi_dbm.reset();
  });
  checkSole(walker.findings(notes), {"warning: A reader reports no RSSI"});
}

TEST_CASE("commission: what the person saw of an output is turned into a remedy") {
  const Walker walker(dockHall(), {.only = {"horn", "red"}},
                      appending("[outputs.red]\nport = \"dock-1:1\"\n"
                                "[outputs.horn]\nport = \"dock-1:2\"\nactive_low = true\n"));
  Notes notes = walker.walk();
  CHECK(walker.findings(notes) == "");
  notes.outcomes = {commission::Outcome{.looked_safe = false}, std::nullopt};
  checkSole(walker.findings(notes), {"horn is on when it should be off", "active_low = false"});
  notes.outcomes = {std::nullopt, commission::Outcome{.looked_safe = false}};
  checkSole(walker.findings(notes), {"[outputs.red] write active_low = true"});
  notes.outcomes = {std::nullopt, commission::Outcome{.flashed = false}};
  checkSole(walker.findings(notes), {"red did not follow port dock-1:1"});
}

TEST_CASE("commission: a step that was not done is blamed on nothing, and is no pass") {
  const Walker walker(dockHall(), {.only = {"door-1"}});
  const Notes whole = walker.walk();
  for (std::size_t index = 0; index < whole.outcomes.size(); ++index) {
    Notes notes = whole;
    notes.outcomes[index].reset();
    CHECK(walker.findings(notes) == "");
  }
  const Notes nothing{.outcomes = {whole.outcomes.size(), std::nullopt}, .finished = true};
  CHECK(commission::summaryOf(walker.plan, nothing, commission::diagnose(walker.plan, nothing)) ==
        "INCOMPLETE: 0 faults, 0 warnings, 0 of 6 steps done\n");
}

TEST_CASE("commission: the test tag is the strongest that is new or has come closer") {
  const Epc shelf = Epc::parse("AA01");
  const Epc pocket = Epc::parse("AA02");
  const Epc far = Epc::parse("AA03");
  const auto heard = [](double strength) { return commission::Hearing{{{kDock3, 1}, strength}}; };
  const commission::Census before{{shelf, heard(-33)}, {pocket, heard(-70)}};
  CHECK(commission::newcomerOf(
            before, {{shelf, heard(-30)}, {pocket, heard(-40)}, {far, heard(-75)}}) == pocket);
  CHECK(commission::newcomerOf(before, {{shelf, heard(-30)}, {pocket, heard(-66)}}).empty());
}

TEST_CASE("commission: a step keeps the test tag's latest reads, in order") {
  const Epc tag = Epc::parse("AA01");
  commission::Listener listener;
  listener.begin(at(10), tag);
  const std::vector<Read> reads{
      {at(9), tag}, {at(12), tag}, {at(11), tag}, {at(12), Epc::parse("AA02")}};
  listener.onReads(reads);
  const auto kept = listener.outcomeSince(kLongAgo).reads;
  REQUIRE(kept.size() == 2);
  CHECK(kept[0].time == at(11));
  listener.onReads(std::vector<Read>(30'000, {at(13), tag}));
  CHECK(listener.outcomeSince(kLongAgo).reads.size() == 20'000);
}

}  // namespace
}  // namespace edge::test
