#include <nlohmann/json.hpp>

#include <fstream>

#include "tests/readers/polled/family.h"

namespace edge::readers::polled {
namespace {

void checkPublishedTag(const Read& read, const nlohmann::json& tag) {
  CHECK(read.epc.hex().value() == tag["epc"].get<std::string>());
  CHECK(read.antenna == tag.value("antenna", 1));
  CHECK(read.centi_dbm.value_or(0) ==
        100 * (tag.contains("rssi_raw") ? tag.value("rssi_raw", 0) - 135 : tag.value("rssi", 0)));
  CHECK(read.frequency_khz == static_cast<std::uint32_t>(tag.value("mhz", 0.0) * 1000));
}

TEST_CASE("published frames of each family give their tags, and damaged ones none") {
  const auto file = test::externalData("data/serial/frames.jsonl");
  if (!file) return;
  std::ifstream lines(*file);
  std::size_t tags = 0;
  for (std::string line; std::getline(lines, line);) {
    CAPTURE(line);
    const auto sample = nlohmann::json::parse(line);
    const auto family = sample["family"].get<std::string>();
    Polled reader(family.substr(0, family.find('-')), "", {.rssi_offset = -135});
    reader.hearHex(sample["hex"].get<std::string>());
    reader.hangUp();
    REQUIRE(reader.reads.size() == sample["tags"].size());
    for (std::size_t i = 0; i < reader.reads.size(); ++i, ++tags) {
      checkPublishedTag(reader.reads[i], sample["tags"][i]);
    }
    const bool is_command = sample.value("type", 1) == 0;
    CHECK(reader.dropped("bad_frame") ==
          (sample["checksum_ok"].get<bool>() && !is_command ? 0 : 1));
  }
  CHECK(tags > 0);
}

TEST_CASE("a Chafon reader's information decides how it is asked for tags") {
  Polled old_kind("chafon");
  CHECK(old_kind.sentHex() == "04FF211995");
  CHECK(old_kind.answer(chafonFrame("0021 00 0224 09 03 4E00 1E 0A")) == chafonFrame("FF01"));
  old_kind.hearHex(chafonFrame("0001 01 02 0C" + kCarton + "02 ABCD"));
  CHECK(old_kind.epcs() == std::vector<std::string>{kCarton, "ABCD"});

  Polled new_kind("chafon", "antennas = [3]\npower_dbm = 30");
  // Its power is 30 dBm already.
  CHECK(new_kind.answer(chafonFrame("0021 00 0016 0C 03 4E00 1E 0A 01000000")) ==
        chafonFrame("FF01 04 00 01 0000 00 00 82 0A"));
  new_kind.hearHex(chafonFrame("0001 03 04 01 98" + kCarton + "E28011002000000000000001 64"));
  REQUIRE(new_kind.epcs() == std::vector{kCarton});
  CHECK(new_kind.reads[0].antenna == 3);
  CHECK(new_kind.reads[0].tid.text() == "E28011002000000000000001");
  CHECK_FALSE(new_kind.reads[0].centi_dbm);
  new_kind.hearHex(chafonFrame("0001 F8"));
  CHECK(new_kind.health() == "dock:3 down: not connected");
}

TEST_CASE("a Chafon reader's losses and malformed tags are counted") {
  Polled reader("chafon", "", {.dialect = chafon::Dialect::kReader288});
  reader.hearHex(chafonFrame("0001 03 01 02 0C" + kCarton + "64"));
  reader.hearHex(chafonFrame("0001 03 01 01 42" + std::string(132, 'A') + "64"));
  reader.hearHex(chafonFrame("0001 04 01 01 00 64"));
  CHECK(reader.reads.empty());
  CHECK(reader.dropped("bad_tag_report") == 2);
  CHECK(reader.dropped("no_epc") == 1);
  CHECK(reader.dropped("reader_overflow") == 1);
}

TEST_CASE("an R200 is asked in both framings, and then in the one that it answers") {
  Polled reader("r200");
  CHECK(reader.sentHex() == "AA000300010004DDBB0003000100047E");
  CHECK(reader.answer("BB 01 03 0003 00 4D1B 6F 7E") == "BB00280000287E");
  CHECK(reader.conversation->describe().at(0).value == "M?");
}

TEST_CASE("an R200's poll ends with 'no tag', or with a silence after its tags") {
  const std::string poll = "AA0022000022DD";
  Polled reader("r200", "interval = '0s'\npower_dbm = 20");
  reader.answer(r200Frame("0103 00 41"));
  reader.answer(r200Frame("0128 00"));
  CHECK(reader.answer(r200Frame("0103 01 42")) == "AA00B6000207D08FDD");
  CHECK(reader.answer(r200Frame("01B6 00")) == poll);
  CHECK(reader.answer(r200Frame("01FF 15")) == poll);
  // The end byte may occur in the data.
  CHECK(reader.answer(r200Frame("0222 C7 1000 DDAADD7E 0000")) == "");
  reader.wait(30ms);
  CHECK(reader.sentHex() == poll);
  REQUIRE(reader.epcs() == std::vector<std::string>{"DDAADD7E"});
  CHECK(reader.reads[0].centi_dbm == -5700);
}

TEST_CASE("a tag whose PC word says ISO is not taken for an EPC") {
  for (const std::string family : {"r200", "r2000"}) {
    Polled reader(family);
    reader.hearHex(family == "r200" ? r200Frame("0222 C7 31A2" + kCarton + "0000")
                                    : r2000Frame("0189 8C 31A2" + kCarton + "37"));
    CHECK_FALSE(reader.reads.at(0).epc.elementString());
  }
}

TEST_CASE("an R2000's tag must be as long as its PC word says") {
  Polled reader("r2000");
  reader.hearHex(r2000Frame("0189 8E 3000" + kCarton + "37") + r2000Frame("0189 8C 3000 ABCD 37"));
  REQUIRE(reader.epcs() == std::vector{kCarton});
  CHECK(reader.reads[0].antenna == 3);
  CHECK(reader.reads[0].frequency_khz == 916'000);
  CHECK(reader.reads[0].centi_dbm == -7400);
  CHECK(reader.dropped("bad_tag_report") == 1);
}

}  // namespace
}  // namespace edge::readers::polled
