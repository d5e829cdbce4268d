#include <algorithm>

#include "tests/cleaning/rig.h"

namespace edge::test {
namespace {

const Epc kOurCase = Epc::parse("urn:epc:tag:sgtin-96:2.0614141.812345.6789");
const Epc kOurItem = Epc::parse("urn:epc:tag:sgtin-96:1.0614141.812345.50");
const Epc kOurPallet = Epc::parse("urn:epc:tag:sscc-96:6.0614141.1234567890");
const Epc kTheirCase = Epc::parse("urn:epc:tag:sgtin-96:2.4012345.012345.1");
const Epc kBlankTag = Epc::parse("E28011606000020D6D1B4C11");

/// Which of those five arrive, in that order, as "CIP-B".
std::string arrivalsThrough(const std::string& filters) {
  CleaningRig rig("zones.shelf.antennas = 'r:1'\n[filters]\n" + filters);
  std::string letters = "CIPTB";
  std::size_t at = 0;
  for (const Epc& epc : {kOurCase, kOurItem, kOurPallet, kTheirCase, kBlankTag}) {
    rig.read(0, "r:1", epc);
    if (rig.events("arrival", epc).empty()) letters[at] = '-';
    ++at;
  }
  CHECK(rig.counter("cleaning.dropped.epc_filter") == std::ranges::count(letters, '-'));
  return letters;
}

TEST_CASE("EPC filters take ALE patterns and hex prefixes") {
  CHECK(arrivalsThrough("") == "CIPTB");
  CHECK(arrivalsThrough("include = 'urn:epc:idpat:sgtin:0614141.*.*'") == "CI---");
  CHECK(arrivalsThrough("include = 'urn:epc:pat:sgtin-96:2.*.*.*'") == "C--T-");
  CHECK(arrivalsThrough("include = ['urn:epc:idpat:sscc:*.*', 'e280']") == "--P-B");
  CHECK(arrivalsThrough("exclude = 'E2'") == "CIPT-");
  CHECK(arrivalsThrough(
            "include = '30'\nexclude = 'urn:epc:pat:sgtin-96:*.0614141.812345.[1-99]'") == "C--T-");
}

TEST_CASE("an RSSI floor drops weaker reads, and keeps those with no RSSI") {
  CleaningRig rig(R"(filters.min_rssi = -60
    zones.near.antennas = "r:1"
    zones.far = {antennas = "r:2", min_rssi = -75})");
  rig.read(0, "r:1", tag(1), -60);
  rig.read(0, "r:1", tag(2), -60.25);
  rig.read(0, "r:1", tag(3), std::nullopt);
  rig.read(0, "r:2", tag(4), -70);
  rig.read(0, "r:2", tag(5), -76);
  std::vector<Epc> arrived;
  for (const Cleaned& arrival : rig.events("arrival")) arrived.push_back(arrival.epc());
  CHECK(arrived == std::vector{tag(1), tag(3), tag(4)});
  CHECK(rig.counter("cleaning.dropped.min_rssi") == 2);
}

TEST_CASE("a place's filter leaves the antenna's other place alone") {
  CleaningRig rig(R"(zones.table.antennas = "r:1"
    portals.bench = {antennas = "r:1", close_after = "1s", exclude = "urn:epc:idpat:sscc:*.*"})");
  rig.read(0, "r:1", kOurPallet);
  rig.read(0, "r:1", kOurCase);
  rig.finish();
  CHECK(rig.events("arrival").size() == 2);
  CHECK(rig.events("load").at(0).epcs() == std::vector{kOurCase});
  CHECK(rig.counter("cleaning.dropped.epc_filter") == 0);
}

TEST_CASE("a filtered read still shows its reader's progress") {
  CleaningRig rig("filters.exclude = 'E2'\nzones.shelf = {antennas = 'r:1', timeout = '2s'}");
  rig.progress(0, "r");
  rig.read(0, "r:1", tag(1));
  rig.read(5, "r:1", kBlankTag);
  CHECK(rig.events("departure").size() == 1);
}

TEST_CASE("a bad filter gives its line and cause") {
  const auto error = [](const std::string& site) {
    return errorOf([&] { CleaningRig rig(site); });
  };
  CHECK(error("[filters]\ninclude = ['30',\n 'urn:epc:idpat:sgtin:*']")
            .starts_with("site.toml:3:2: filters.include: "));
  CHECK(error("[filters]\nmin_rssi = 60") ==
        "site.toml:2:12: filters.min_rssi: must be a number from -120 to 0");
  CHECK(error("filters.include = []").ends_with("leave it out to take every tag"));
  CHECK(error("filters.ghost = false").ends_with("did you mean 'ghosts'?"));
  CHECK(error("filters.ghosts = 'no'").ends_with("must be true or false"));
  CHECK(error("zones.a.exclude = 'XYZ'").starts_with("site.toml:1:19: zones.a.exclude: "));

  std::string many = "filters.include = [";
  for (int count = 0; count < 257; ++count) many += "'30',";
  CHECK(error(many + "]").find("at most 256 patterns") != std::string::npos);
}

}  // namespace
}  // namespace edge::test
