#include <algorithm>
#include <tuple>

#include "core/random.h"
#include "readers/llrp/emulator/tag_encoder.h"
#include "tests/readers/llrp/conversation.h"

namespace edge::readers::llrp {
namespace {

std::vector<Read> readsIn(const std::string& tags, const std::string& settings = "") {
  Conversation talk(settings);
  talk.connect();
  talk.feed(frame(61, tags));
  for (const auto& [name, total] : talk.counters.totals()) CHECK(name == "readers.reads");
  return talk.reads;
}

TEST_CASE("Impinj's RSSI, phase and TID are scaled, and are not carried forward") {
  const auto reads =
      readsIn(tagWith("86 CB" + tlv(1023, "0000651A 00000037 0002 E2801160") +
                      tlv(1023, "0000651A 00000038 0A30") + tlv(1023, "0000651A 00000039 EB1A")) +
              tagWith());
  CHECK(reads.at(0).centi_dbm == -5350);
  CHECK(reads.at(0).centi_degrees == 22922);
  CHECK(reads.at(0).tid == Value::ofText("E2801160"));
  CHECK(reads.at(1).centi_dbm == -5300);
  CHECK_FALSE(reads.at(1).centi_degrees);
  CHECK(reads.at(1).tid.isNull());
}

TEST_CASE("unknown parameters, and another vendor's subtypes, are skipped") {
  const std::string others = tlv(1023, "000000A1 000002C5 1234") +
                             tlv(1023, "000000A1 00000039 EB1A") + tlv(349, "00 006F 0000") +
                             tlv(900, "") + tlv(1, "0009") + "89 00000001";
  const auto reads = readsIn(tlv(242, "00") + tagWith("81 0002" + others));
  CHECK(reads.at(0).antenna == 2);
  CHECK_FALSE(reads.at(0).centi_dbm);
}

TEST_CASE("a tag whose PC word has the toggle bit is an ISO tag") {
  const auto reads = readsIn(tagWith("8C 31A1") + tagWith("8C 3000"));
  CHECK(reads.at(0).epc.uri().value() == std::string("urn:epc:raw:96.xA1.x") + kCaseEpc);
  CHECK(reads.at(1).epc.digitalLink());
}

TEST_CASE("an empty report is no fault") { CHECK(readsIn("").empty()); }

TEST_CASE("an omitted field is the same as the last, in this frame or an earlier one") {
  Conversation talk;
  talk.connect();
  talk.feed(frame(61, tagWith("81 0004 86 C4 87 0002 88 14FE 8C 3000")) + frame(61, tagWith()));
  const Read& read = talk.reads.at(1);
  CHECK(read.antenna == 4);
  CHECK(read.centi_dbm == -6000);
  CHECK(read.frequency_khz == 903'250);
  CHECK(read.count == 5374);
  CHECK(read.pc == 0x3000);
}

TEST_CASE("a channel or an antenna that is not known is left unknown") {
  CHECK(readsIn(tagWith("87 0033")).at(0).frequency_khz == 0);
  CHECK(readsIn(tagWith()).at(0).antenna == 0);
  CHECK(readsIn(tagWith(), "antennas = [2]").at(0).antenna == 2);
}

TEST_CASE("both encodings of an EPC give one tag, and pad bits are ignored") {
  const auto reads = readsIn(tagWith() + tlv(240, tlv(241, std::string("0060") + kCaseEpc)) +
                             tlv(240, tlv(241, "0009 1DCD")) + tlv(240, tlv(241, "0009 1D80")));
  CHECK(reads.at(0).epc.text() == kCaseEpc);
  CHECK(reads.at(1).epc == reads.at(0).epc);
  CHECK(reads.at(2).epc == reads.at(3).epc);
}

TEST_CASE("thousands of frames that arrive together give one report") {
  Conversation talk;
  talk.connect();
  const Bytes one = bytesOf(frame(61, tagWith()));
  Bytes many;
  for (int count = 0; count < 20'000; ++count) many.insert(many.end(), one.begin(), one.end());
  const int before = talk.reports;
  talk.feedBytes(many);
  CHECK(talk.reads.size() == 20'000);
  CHECK(talk.reports == before + 1);
}

TEST_CASE("the TID comes with the inventory, needs no AccessSpec, and may be missing") {
  Conversation talk("tid = true");
  talk.connect();
  CHECK(talk.lastSent(20).find(tlv(1023, "0000651A 00000033 0001")) != std::string::npos);
  CHECK(talk.lastSent(40) == "none");
  talk.feed(frame(61, tagWith(tlv(1023, "0000651A 00000037 0001 E280")) + tagWith() +
                          tagWith(tlv(1023, "0000651A 00000037 0000"))));
  CHECK(talk.reads.at(0).tid == Value::ofText("E280"));
  CHECK(talk.reads.at(1).tid.isNull());
  CHECK(talk.reads.at(2).tid.isNull());
}

TEST_CASE("what the emulated reader encodes is decoded to the same reads") {
  Random random(1);
  std::vector<Read> sent(2500);
  for (Read& read : sent) read = variedRead(random);
  Conversation talk;
  talk.connect();
  talk.feedBytes(encodeReport(sent));
  const auto fields = [](const Read& it) {
    return std::tie(it.time, it.epc, it.tid, it.antenna, it.centi_dbm, it.centi_degrees, it.pc,
                    it.frequency_khz, it.count);
  };
  CHECK(std::ranges::equal(sent, talk.reads, {}, fields, fields));
}

}  // namespace
}  // namespace edge::readers::llrp
