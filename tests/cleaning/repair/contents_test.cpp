#include "tests/cleaning/repair/yard.h"

namespace edge::test {
namespace {

constexpr std::uint32_t kPallet = 100;

/// A pallet with the cases 1 to 4.
Yard& packed(Yard& yard) {
  yard.pack({1, 2, 3, 4}, kPallet);
  return yard;
}

TEST_CASE("an unread case goes through with its pallet") {
  Yard yard;
  packed(yard).cross("door", 10, {kPallet, 1, 2, 3});
  yard.playTo(30);

  const auto loads = yard->events("load");
  REQUIRE(loads.size() == 1);
  CHECK(loads[0].epcs() == sortedTags({kPallet, 1, 2, 3}));
  CHECK(loads[0].epcs("inferred_epcs") == sortedTags({4}));
  CHECK(loads[0]["count"].integer() == 4);
  CHECK(yard->events().back().stream() == "load");

  CHECK(yard.story(3) == "door:out");
  CHECK(yard.story(4) == "(door:out)");
  const Cleaned pass = yard->events("pass", tag(4)).at(0);
  CHECK(pass.text("load_id") == loads[0].text("id"));
  CHECK(pass.end == yard->events("pass", tag(kPallet)).at(0).end);
  CHECK(pass["confidence"].real() < loads[0]["confidence"].real());
  CHECK(yard->counter("repair.inferred.passes") == 1);
}

TEST_CASE("most of the cases stand for an unread pallet, and a few do not") {
  Yard most;
  packed(most).cross("wrap", 10, {1, 2, 3});
  most.playTo(30);
  CHECK(most->events("load").at(0).epcs("inferred_epcs") == sortedTags({4, kPallet}));

  Yard few;
  packed(few).cross("wrap", 10, {1, 2});
  few.playTo(30);
  CHECK(few->events("load").at(0).epcs("inferred_epcs").empty());
}

TEST_CASE("nested packing is followed inwards and outwards") {
  Yard yard;
  packed(yard).pack({11, 12}, 1);
  yard.pack({41, 42}, 4);
  SUBCASE("from the pallet") {
    yard.cross("wrap", 10, {kPallet, 1, 2, 3, 11});
    yard.playTo(30);
    CHECK(yard->events("load").at(0).epcs("inferred_epcs") == sortedTags({4, 12, 41, 42}));
  }
  SUBCASE("from the items") {
    yard.cross("wrap", 10, {11, 12, 41, 42, 2});
    yard.playTo(30);
    CHECK(yard->events("load").at(0).epcs("inferred_epcs") == sortedTags({1, 3, 4, kPallet}));
  }
  SUBCASE("a case takes its items with it") {
    yard.cross("scale", 10, {4});
    yard.cross("wrap", 40, {kPallet, 1, 2, 3, 11, 12});
    yard.playTo(60);
    CHECK(yard.story(41) == "(scale)");
  }
}

TEST_CASE("a case that was taken off its pallet is not inferred") {
  Yard yard;
  packed(yard);
  std::string expected;
  SUBCASE("the table says so") { yard->cleaner().setParent(tag(4), {}); }
  SUBCASE("it was packed in another") { yard.pack({4}, 101); }
  SUBCASE("it went through a portal alone") {
    yard.cross("scale", 20, {4});
    expected = "scale";
  }
  SUBCASE("it did, and the same packing list came again") {
    yard.cross("scale", 20, {4});
    yard.playTo(40);
    packed(yard);
    expected = "scale";
  }
  SUBCASE("it stayed in another zone") {
    yard.stand("bin", 10, 20, {4});
    expected = "+bin -bin";
  }
  SUBCASE("it is still read where the pallet stood") {
    yard.stand("dock", 90, 97, {kPallet, 1, 2, 3});
    yard.stand("dock", 90, 120, {4});
    expected = "+dock -dock";
  }
  SUBCASE("it vanished from a pallet that stayed in view") {
    yard.stand("dock", 1, 90, {kPallet, 1, 2, 3});
    yard.stand("dock", 1, 40, {4});
    expected = "+dock -dock";
  }
  SUBCASE("it was carried away from a pallet staged beside the portal") {
    yard.stand("wrap", 40, 99, {kPallet, 1, 2, 3}, -68);
    yard.stand("wrap", 40, 70, {4}, -68);
  }
  SUBCASE("it was set down beside the portal") { yard.stand("wrap", 40, 140, {4}, -68); }
  yard.cross("wrap", 100, {kPallet, 1, 2, 3});
  yard.playTo(125);
  CHECK(yard.story(4) == expected);
  CHECK(yard.story(3).ends_with("wrap"));
}

TEST_CASE("a case that left a zone with its pallet is still inferred") {
  Yard yard;
  packed(yard).stand("dock", 1, 60, {kPallet, 1, 2, 3, 4});
  yard.stand("rack", 70, 72, {kPallet, 1, 2});
  yard.cross("wrap", 100, {kPallet, 1, 2, 3});
  yard.playTo(125);
  CHECK(yard.story(4) == "+dock -dock (wrap)");
}

TEST_CASE("a case that is missed again and again stops being inferred, until it is read") {
  Yard yard;
  packed(yard);
  for (const double time : {10, 70, 130, 250}) yard.cross("wrap", time, {kPallet, 1, 2, 3});
  yard.cross("wrap", 190, {kPallet, 1, 2, 3, 4});
  yard.playTo(300);
  CHECK(yard.story(4) == "(wrap) (wrap) wrap (wrap)");
  const auto passes = yard->events("pass", tag(4));
  CHECK(passes.at(1)["confidence"].real() < passes.at(0)["confidence"].real());
  CHECK(passes.at(2).end == doctest::Approx(190).epsilon(0.01));
}

TEST_CASE("a case that is put back is inferred again") {
  Yard yard;
  packed(yard).cross("scale", 10, {4});
  yard.cross("wrap", 40, {kPallet, 1, 2, 3, 4});
  yard.cross("door", 70, {kPallet, 1, 2, 3});
  yard.playTo(90);
  CHECK(yard.story(4) == "scale wrap (door:out)");
}

TEST_CASE("a pallet none of whose readable cases is read has been emptied") {
  Yard yard;
  packed(yard).cross("wrap", 10, {kPallet, 1, 2, 3, 4});
  yard.cross("door", 70, {kPallet});
  yard.playTo(90);
  CHECK(yard.story(1) == "wrap");

  Yard never_read;
  packed(never_read).cross("door", 70, {kPallet});
  never_read.playTo(90);
  CHECK(never_read.story(1) == "(door:out)");
}

TEST_CASE("a small part of a pallet does not bring the rest with it") {
  Yard yard;
  yard.pack({1, 2, 3, 4, 5, 6, 7, 8, 9}, kPallet);
  yard.cross("scale", 10, {kPallet, 1, 2});
  yard.cross("wrap", 40, {kPallet, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  yard.cross("scale", 70, {kPallet, 1, 2, 3, 4, 5});
  yard.cross("door", 100, {kPallet, 1, 2, 3, 4, 5, 6});
  yard.playTo(120);
  CHECK(yard.story(9) == "wrap (door:out)");

  Yard of_liquids("repair.min_share = 0.2");
  of_liquids.pack({1, 2, 3, 4, 5, 6, 7, 8, 9}, kPallet);
  of_liquids.cross("scale", 10, {kPallet, 1, 2});
  of_liquids.playTo(30);
  CHECK(of_liquids.story(9) == "(scale)");
}

TEST_CASE("items that were read at the packing bench are inferred in their closed case") {
  Yard yard("portals.bench = {antennas = 'bench:1', close_after = '1s'}");
  yard.stand("bench", 0, 8, {1, 11, 12, 13});
  yard.playTo(4);
  yard.pack({11, 12, 13}, 1);
  yard.cross("wrap", 60, {1});
  yard.playTo(90);
  CHECK(yard.story(11) == "bench (wrap)");
}

TEST_CASE("what is inferred while a portal was not fully listening is uncertain") {
  Yard yard;
  packed(yard).cross("door", 10, {kPallet, 1, 2, 3});
  yard.playTo(10.9);
  SUBCASE("the agent stops") { yard->cleaner().flush(); }
  SUBCASE("the recording ends") { yard->finish(); }
  SUBCASE("the reader goes down") { yard->health(11, "door", "down"); }
  CHECK(yard.story(4) == "(door:out)?");
}

TEST_CASE("a filtered tag is not inferred, nor is any with max_misses = 0") {
  for (const std::string& settings :
       {"filters.exclude = '" + tag(4).text() + "'", std::string("repair.max_misses = 0")}) {
    Yard yard(settings);
    packed(yard).cross("wrap", 10, {kPallet, 1, 2, 3});
    yard.playTo(30);
    CHECK(yard->events("load").at(0).epcs("inferred_epcs").empty());
  }
}

TEST_CASE("an inferred pass comes before the case's arrival just beyond the portal") {
  Yard yard;
  packed(yard).cross("wrap", 10, {kPallet, 1, 2, 3});
  yard.stand("rack", 10.5, 20, {kPallet, 1, 2, 3, 4});
  yard.playTo(40);
  CHECK(yard.story(4) == "(wrap) +rack -rack");
}

TEST_CASE("an inferred pass carries a case from room to room") {
  Yard yard("", kFourRooms);
  packed(yard).cross("door-ab", 10, {kPallet, 1, 2, 3});
  yard.cross("door-bc", 60, {kPallet, 1, 2, 3, 4});
  yard.playTo(90);
  CHECK(yard.story(4) == "(door-ab:out) (+b) door-bc:out -b +c");

  yard.cross("door-cd", 100, {kPallet, 1, 2, 3});
  yard.playTo(100.9);
  yard->cleaner().flush();
  CHECK(yard.story(4).ends_with("(door-cd:out)? (-c)? (+d)?"));
}

TEST_CASE("a hidden case shares its pallet's stays") {
  Yard yard;
  packed(yard);
  Tags read{kPallet, 1, 2, 3};
  SUBCASE("with the pallet's tag") {}
  SUBCASE("without it") { read = {1, 2, 3}; }
  yard.stand("dock", 10, 40, read);
  yard.cross("wrap", 50, read);
  yard.stand("rack", 60, 90, read);
  yard.playTo(120);
  CHECK(yard.story(4) == "(+dock) (-dock) (wrap) (+rack) (-rack)");
  const Cleaned stay = yard->events("departure", tag(4)).at(0);
  CHECK(stay.start == 10);
  CHECK(stay.end == 40);
}

TEST_CASE("what is where has hidden cases too, and nothing that has left") {
  Yard yard;
  packed(yard).stand("dock", 10, 40, {kPallet, 1, 2, 3});
  std::vector<cleaning::Presence> present;
  yard.playTo(30);
  CHECK_FALSE(yard->cleaner().listPresent(0, present));
  CHECK(present.size() == 5);
  CHECK(yard->cleaner().presenceOf(tag(1)).value().last_read == at(30));
  CHECK(yard->cleaner().presenceOf(tag(4)).value().basis == cleaning::Presence::Basis::kInferred);

  present.clear();
  yard.playTo(60);
  yard->cleaner().listPresent(0, present);
  CHECK(present.empty());
  CHECK_FALSE(yard->cleaner().presenceOf(tag(4)).has_value());
}

TEST_CASE("an inferred stay ends when the case shows itself or is unpacked") {
  Yard yard;
  packed(yard).pack({41}, 4);
  SUBCASE("in the same zone") {
    yard.stand("dock", 10, 60, {kPallet, 1, 2, 3});
    yard.stand("dock", 30, 60, {4});
    yard.playTo(90);
    CHECK(yard.story(4) == "(+dock) (-dock) +dock -dock");
    CHECK(yard.story(41) == "(+dock) (-dock)");
  }
  SUBCASE("in another") {
    yard.stand("dock", 10, 60, {kPallet, 1, 2, 3});
    yard.stand("bin", 30, 40, {4});
    yard.playTo(90);
    CHECK(yard.story(4) == "(+dock) (-dock) +bin -bin");
    CHECK(yard.story(41) == "(+dock) (-dock) (+bin) (-bin)");
  }
  SUBCASE("unpacked") {
    yard.stand("dock", 10, 30, {kPallet, 1, 2, 3});
    yard.playTo(30);
    const std::size_t before = yard->events().size();
    yard->cleaner().setParent(tag(4), {});
    CHECK(yard->events().size() == before);
    yard.stand("dock", 30.25, 60, {kPallet, 1, 2, 3});
    yard.playTo(60);
    CHECK(yard.story(4) == "(+dock) (-dock)");
    CHECK(yard.story(41) == "(+dock) (-dock)");
  }
}

TEST_CASE("a circle, or packing that is too deep, is refused and counted") {
  Yard yard;
  for (std::uint32_t level = 1; level <= 8; ++level) yard.pack({level}, level + 1);
  yard.pack({8}, 1);
  yard.pack({20}, 20);
  yard.cross("wrap", 10, {8, 9});
  yard.playTo(30);
  CHECK(yard->counter("repair.dropped.impossible_nesting") == 3);
  CHECK(yard->events("load").at(0).epcs("inferred_epcs") == sortedTags({1, 2, 3, 4, 5, 6, 7}));
}

TEST_CASE("past max_contents, the oldest packing is forgotten and counted") {
  Yard yard("repair.max_contents = 3");
  packed(yard).cross("wrap", 10, {kPallet, 4});
  yard.playTo(30);
  CHECK(yard->counter("repair.dropped.too_many_contents") == 1);
  CHECK(yard->events("load").at(0).epcs("inferred_epcs") == sortedTags({2, 3}));
}

}  // namespace
}  // namespace edge::test
