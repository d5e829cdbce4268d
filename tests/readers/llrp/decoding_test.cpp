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
  CHECK(talk.counters.totals().size() == 1);
  return talk.reads;
}

Read variedRead(Random& random) {
  Bytes bits(random.chance(0.8) ? 12 : 2 + 2 * random.below(32));
  for (std::uint8_t& byte : bits) byte = static_cast<std::uint8_t>(random.next());
  return {.time = test::at(0) - Duration(random.below(1'000'000)),
          .epc = Epc::fromBytes(bits),
          .tid = random.chance(0.2) ? Value::ofText("E2801160200074CF085209A1") : Value(),
          .antenna = static_cast<std::uint16_t>(1 + random.below(4)),
          .centi_dbm = static_cast<std::int16_t>(-3000 - static_cast<int>(random.below(5000))),
          .centi_degrees = static_cast<std::uint16_t>(random.below(32) * 1125),
          .pc = static_cast<std::uint16_t>(random.next()),
          .frequency_khz = kFirstChannelKhz + kChannelStepKhz * random.below(kEmulatedChannels),
          .count = static_cast<std::uint16_t>(1 + random.below(9))};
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

TEST_CASE("a bad tag report is counted, and those around it are kept") {
  const std::string epc = std::string("8D") + kCaseEpc;
  for (const std::string& bad : {
           tagWith("FF 0000"),                                  // An unknown TV.
           tagWith("84 0000"),                                  // A field that is cut short.
           tagWith("03FF 0002"),                                // A length under four.
           tlv(240, tlv(241, "0060 3074")),                     // Fewer bits than claimed.
           tlv(240, tlv(241, "0208" + std::string(130, '1'))),  // Too long an EPC.
           "00F0 FFFF" + epc,                                   // Longer than the frame.
           "00F0 0022" + epc,                                   // Long enough to hide the next.
           "00F0 0000" + epc,
       }) {
    CAPTURE(bad);
    Conversation talk;
    talk.feed(frame(61, tagWith() + bad + tagWith() + tagWith()));
    CHECK(talk.reads.size() == 3);
    CHECK(talk.dropped("bad_tag_report") == 1);
  }
}

TEST_CASE("a tag report without an EPC is counted") {
  Conversation talk;
  talk.feed(frame(61, tlv(240, "81 0001") + tlv(240, tlv(241, "0000")) + tagWith()));
  CHECK(talk.reads.size() == 1);
  CHECK(talk.dropped("no_epc") == 2);
}

TEST_CASE("a bad frame is counted once, and those around it are kept") {
  const std::string good = frame(61, tagWith());
  for (const std::string& bad :
       {std::string("FF"), std::string("043D 00000004 00000000"), std::string(4000, '0'),
        "1C" + good.substr(2), frame(63, "00F6 0040"), frame(11, statusOf(0) + tlv(137, "00"))}) {
    for (const std::size_t piece : {1, 100'000}) {
      CAPTURE(bad);
      Conversation talk;
      const Bytes stream = bytesOf(std::string(good).append(bad).append(good).append(good));
      for (std::size_t at = 0; at < stream.size(); at += piece) {
        talk.feedBytes(ByteView(stream).subspan(at, std::min(piece, stream.size() - at)));
      }
      CHECK(talk.reads.size() == 3);
      CHECK(talk.dropped("bad_frame") == 1);
    }
  }
}

TEST_CASE("damage is placed by its offset in the stream") {
  std::vector<std::uint64_t> offsets;
  FrameSplitter splitter(
      [&](const Damage& damage) { offsets.push_back(splitter.offsetOf(damage.where)); });
  for (const std::string& piece : {frame(62), frame(62) + "FFFF", frame(62)}) {
    splitter.add(bytesOf(piece));
    while (splitter.next()) continue;
  }
  CHECK(offsets == std::vector<std::uint64_t>{20});
}

TEST_CASE("a frame over the limit is refused at its header") {
  Conversation talk;
  talk.feed("043D" + hexNumber(kMostFrameBytes + 1, 4) + "00000001");
  CHECK(talk.dropped("oversized_frame") == 1);
  talk.feed(frame(61, tagWith()));
  CHECK(talk.reads.size() == 1);
}

TEST_CASE("frames that a wrong length swallowed are found when the connection ends") {
  Conversation talk;
  talk.feed("043D 00100000 00000001" + frame(61, tagWith()) + frame(61, tagWith()));
  talk.hangUp();
  CHECK(talk.reads.size() == 2);
  CHECK(talk.dropped("bad_frame") == 1);
  CHECK(talk.health.back() == "dock down: closed");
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

TEST_CASE("random damage never breaks the session, and costs few reads") {
  Random random(2);
  std::vector<Read> reads(6);
  for (Read& read : reads) read = variedRead(random);
  Bytes sound = bytesOf(eventAt(0, tlv(256, "0000")) + frame(11, capabilitiesOf(25882), 1) +
                        frame(12, statusOf(0) + tlv(221, "00 0001 0000") + tlv(225, "0001 80 01")) +
                        eventAt(0, tlv(248, "0001 80") + tlv(252, "0001 41")) +
                        frame(100, statusOf(1, "no")) + frame(62));
  const Bytes tags = encodeReport(reads);
  sound.insert(sound.end(), tags.begin(), tags.end());

  std::size_t kept = 0;
  for (int round = 0; round < 1000; ++round) {
    Bytes stream = sound;
    for (std::uint32_t flips = 1 + random.below(6); flips > 0; --flips) {
      stream[random.below(stream.size())] = static_cast<std::uint8_t>(random.next());
    }
    Conversation talk("power_dbm = { 1 = 25 }");
    for (ByteView rest = stream; !rest.empty() && !talk.session->failure();) {
      const std::size_t size = 1 + random.below(rest.size());
      talk.now += Duration(random.below(900'000));
      talk.feedBytes(rest.first(size));
      rest = rest.subspan(size);
    }
    talk.hangUp();
    kept += talk.reads.size();
  }
  CHECK(kept > 5000);
}

}  // namespace
}  // namespace edge::readers::llrp
