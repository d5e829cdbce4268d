#include "core/random.h"
#include "tests/cleaning/rig.h"

namespace edge::test {
namespace {

constexpr const char* kGhostShelf = "zones.shelf.antennas = ['r:1', 'other:1']\n";

/// `bit` counts from the EPC's end.
Epc flipped(const Epc& epc, std::size_t bit) {
  std::vector<std::uint8_t> bytes = epc.bytes();
  bytes[bytes.size() - 1 - bit / 8] ^= static_cast<std::uint8_t>(1U << (bit % 8));
  return Epc::fromBytes(bytes);
}

Epc withSerial(std::uint64_t serial) {
  return Epc::parse("urn:epc:tag:sgtin-96:1.0614141.812345." + std::to_string(serial));
}

/// Reads `strong` ten times a second for four seconds, and `others` among that.
void readBeside(CleaningRig& rig, const Epc& strong, std::vector<Read> others) {
  for (int step = 0; step < 40; ++step)
    others.push_back(rig.makeRead(0.1 * step, "r:1", strong, -45));
  rig.feed(std::move(others));
  rig.finish();
}

TEST_CASE("a one-off EPC one bit from a strong tag is a ghost, whichever the bit") {
  for (const Epc& strong : {tag(1), Epc::parse("E28011606000020D6D1B4C1100A0B0C0")}) {
    for (std::size_t bit = 2; bit < strong.bitCount(); bit += 3) {
      if (flipped(strong, bit) == strong) continue;  // The filter value is no part of the identity.
      CAPTURE(bit);
      CleaningRig rig(kGhostShelf);
      readBeside(rig, strong, {rig.makeRead(2.05, "r:1", flipped(strong, bit), -46)});
      CHECK(rig.events("arrival").size() == 1);
      CHECK(rig.counter("cleaning.dropped.ghost") == 1);
    }
  }
}

TEST_CASE("a ghost is kept out of a load") {
  CleaningRig rig("portals.bench = {antennas = 'r:1', close_after = '3s'}");
  readBeside(rig, tag(1), {rig.makeRead(1.05, "r:1", flipped(tag(1), 40), -70)});
  REQUIRE(rig.events("load").size() == 1);
  CHECK(rig.events("load")[0].epcs() == std::vector{tag(1)});
  CHECK(rig.events("sighting").size() == 1);
}

TEST_CASE("a tag that only resembles a ghost survives, with the time of its first read") {
  std::string site = kGhostShelf;
  Epc suspect = flipped(tag(1), 20);
  std::string antenna = "r:1";
  double dbm = -45;
  std::uint16_t count = 0;
  bool again = false;
  bool packed = false;
  SUBCASE("it is read again") { again = true; }
  SUBCASE("the reader saw it twice") { count = 2; }
  SUBCASE("it is two bits away") { suspect = flipped(suspect, 30); }
  SUBCASE("another reader heard it") { antenna = "other:1"; }
  SUBCASE("it is on a packing list") { packed = true; }
  SUBCASE("the filter is off") { site += "filters.ghosts = false"; }
  SUBCASE("it is of the same batch, and far weaker") {
    suspect = flipped(tag(1), 5);
    dbm = -70;
  }

  CleaningRig rig(site);
  if (packed) rig.cleaner().setParent(suspect, tag(9));
  std::vector reads{rig.makeRead(2.05, antenna, suspect, dbm)};
  reads[0].count = count;
  if (again) reads.push_back(rig.makeRead(2.75, antenna, suspect, dbm));
  readBeside(rig, tag(1), reads);
  CHECK(rig.events("arrival", suspect).at(0).end == 2.05);
  CHECK(rig.counter("cleaning.dropped.ghost") == 0);
}

TEST_CASE("a tag that was taken for a ghost is believed at its second read") {
  CleaningRig rig(kGhostShelf);
  const Epc slow = flipped(tag(1), 20);
  readBeside(rig, tag(1), {rig.makeRead(1.05, "r:1", slow), rig.makeRead(3.55, "r:1", slow)});
  CHECK(rig.events("arrival", slow).at(0).end == 3.55);
}

TEST_CASE("a neighbour that is not strong convicts nobody") {
  CleaningRig rig(kGhostShelf);
  for (const double time : {0.0, 0.1, 0.2, 0.3}) rig.read(time, "r:1", tag(1));
  rig.read(0.4, "r:1", flipped(tag(1), 20));
  SUBCASE("in time") { rig.advanceTo(1.4); }
  SUBCASE("at a stop") { rig.cleaner().flush(); }
  CHECK(rig.events("arrival").size() == 2);
}

TEST_CASE("consecutive serials survive, even if some are read once and strongly") {
  Random random(7);
  for (int trial = 0; trial < 30; ++trial) {
    CleaningRig rig(kGhostShelf);
    const std::uint64_t first = random.below(100'000);
    const std::uint32_t size = 2 + random.below(24);
    std::vector<Read> reads;
    for (std::uint32_t at = 0; at < size; ++at) {
      const int times = at % 2 == 0 ? 12 : 1;
      const double start = times == 1 ? random.between(0, 3) : 0;
      for (int read = 0; read < times; ++read) {
        reads.push_back(rig.makeRead(start + 0.25 * read, "r:1", withSerial(first + at), -50));
      }
    }
    rig.feed(reads);
    rig.finish();
    CHECK(rig.events("arrival").size() == size);
  }
}

TEST_CASE("more suspects than can be withheld are let through") {
  CleaningRig rig(kGhostShelf);
  std::vector<Read> suspects;
  for (std::size_t bit = 2; bit < 82; ++bit) {
    suspects.push_back(rig.makeRead(2.05, "r:1", flipped(tag(1), bit), -45));
  }
  readBeside(rig, tag(1), suspects);
  CHECK(rig.counter("cleaning.dropped.ghost") == 64);
  CHECK(rig.events("arrival").size() == 1 + 16);
}

TEST_CASE("ghosts of consecutive serials do not vouch for each other") {
  double second = 2.55;
  SUBCASE("while the first is withheld") {}
  SUBCASE("after the first was dropped") { second = 3.55; }
  CleaningRig rig(kGhostShelf);
  std::vector reads{rig.makeRead(2.05, "r:1", flipped(withSerial(100), 20), -45),
                    rig.makeRead(second, "r:1", flipped(withSerial(101), 20), -45)};
  for (int step = 0; step < 40; ++step) {
    reads.push_back(rig.makeRead(0.1 * step, "r:1", withSerial(101), -45));
  }
  readBeside(rig, withSerial(100), reads);
  CHECK(rig.events("arrival").size() == 2);
  CHECK(rig.counter("cleaning.dropped.ghost") == 2);
}

TEST_CASE("a second read clears a suspect, however many tags came between") {
  CleaningRig rig(kGhostShelf);
  const Epc suspect = flipped(tag(1), 50);
  std::vector reads{rig.makeRead(2.05, "r:1", suspect, -45),
                    rig.makeRead(2.85, "r:1", suspect, -45)};
  for (std::uint32_t number = 0; number < 24'000; ++number) {
    reads.push_back(rig.makeRead(2.5, "other:1", tag(100 + number)));
  }
  readBeside(rig, tag(1), reads);
  CHECK(rig.events("arrival", suspect).at(0).end == 2.05);
  CHECK(rig.counter("cleaning.dropped.ghost") == 0);
}

TEST_CASE("the next serial vouches for a tag, however many tags came between") {
  CleaningRig rig(kGhostShelf);
  const Epc twin = withSerial(100 + 4096);
  std::vector reads{rig.makeRead(0.05, "r:1", withSerial(101), -45),
                    rig.makeRead(2.05, "r:1", withSerial(100), -45)};
  for (std::uint32_t number = 0; number < 24'000; ++number) {
    reads.push_back(rig.makeRead(1.05, "other:1", withSerial(1'000'000 + number)));
  }
  readBeside(rig, twin, reads);
  CHECK(rig.events("arrival", withSerial(100)).size() == 1);
  CHECK(rig.counter("cleaning.dropped.ghost") == 0);
}

TEST_CASE("a flood of new tags does not hide a ghost") {
  CleaningRig rig(kGhostShelf);
  std::vector reads{rig.makeRead(3.05, "r:1", flipped(tag(1), 50), -45)};
  for (std::uint32_t number = 0; number < 12'000; ++number) {
    reads.push_back(rig.makeRead(3.01, "r:1", tag(100 + number)));
  }
  readBeside(rig, tag(1), reads);
  CHECK(rig.counter("cleaning.dropped.ghost") == 1);
}

}  // namespace
}  // namespace edge::test
