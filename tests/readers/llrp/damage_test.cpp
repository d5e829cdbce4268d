#include <algorithm>

#include "core/random.h"
#include "readers/llrp/emulator/tag_encoder.h"
#include "tests/readers/llrp/conversation.h"

namespace edge::readers::llrp {
namespace {

void feedInPieces(Conversation& talk, const std::string& hex, std::size_t piece) {
  const Bytes stream = bytesOf(hex);
  for (std::size_t at = 0; at < stream.size(); at += piece) {
    talk.feedBytes(ByteView(stream).subspan(at, std::min(piece, stream.size() - at)));
  }
}

/// Overwrites, removes or adds a few bytes at one place.
void mangle(Bytes& bytes, Random& random) {
  const auto at = bytes.begin() + static_cast<std::ptrdiff_t>(random.below(bytes.size()));
  const auto count = std::min(static_cast<std::ptrdiff_t>(1 + random.below(8)), bytes.end() - at);
  Bytes noise(static_cast<std::size_t>(count));
  for (std::uint8_t& byte : noise) byte = static_cast<std::uint8_t>(random.next());
  const std::uint32_t kind = random.below(3);
  if (kind == 0) std::ranges::copy(noise, at);
  if (kind == 1) bytes.erase(at, at + count);
  if (kind == 2) bytes.insert(at, noise.begin(), noise.end());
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
      feedInPieces(talk, std::string(good).append(bad).append(good).append(good), piece);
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

TEST_CASE("a frame that claims too much holds up none of those after it") {
  const std::string good = frame(61, tagWith());
  for (const char* header : {"043D 00100000 00000001", "043E 00000025 00000001"}) {
    for (const std::size_t piece : {1, 100'000}) {
      CAPTURE(header);
      Conversation talk;
      feedInPieces(talk, std::string(header).append(good).append(good), piece);
      CHECK(talk.reads.size() == 2);
      CHECK(talk.dropped("bad_frame") == 1);
    }
  }
}

TEST_CASE(
    "a frame cut short at any byte keeps its whole reads, makes up none, and costs no other") {
  const std::string tag = tagWith("81 0001 86 C4");
  const std::string good = frame(61, tag + tag + tag, 7);
  for (std::size_t digits = 2; digits < good.size(); digits += 2) {
    CAPTURE(digits);
    Conversation talk;
    for (const std::string& piece : {good, good.substr(0, digits), good, good}) talk.feed(piece);
    const std::size_t whole = (digits - std::min(digits, 2 * kHeaderBytes)) / tag.size();
    CHECK(talk.reads.size() == 9 + whole);
    CHECK(std::ranges::count(talk.reads, Epc::parse(kCaseEpc), &Read::epc) == 9 + whole);
    CHECK(talk.dropped("bad_frame") + talk.dropped("oversized_frame") == 1);
  }
}

TEST_CASE("an EPC that looks like a frame is only an EPC") {
  const std::string tag = tlv(240, "8D" + frame(62) + "0000");
  for (const std::size_t piece : {1, 100'000}) {
    Conversation talk;
    feedInPieces(talk, frame(61, tag + tag) + frame(61, tag), piece);
    CHECK(talk.reads.size() == 3);
    CHECK(talk.dropped("bad_frame") == 0);
  }
}

TEST_CASE("a connection that ends inside a frame keeps that frame's whole reads") {
  const std::string hex = frame(61, tagWith() + tagWith() + tagWith());
  Conversation talk;
  talk.feed(hex.substr(0, hex.size() - 2));
  talk.hangUp();
  CHECK(talk.reads.size() == 2);
  CHECK(talk.dropped("bad_frame") == 1);
}

TEST_CASE("frames that two wrong lengths swallowed are found when the connection ends") {
  Conversation talk;
  talk.feed("043D 00100000 00000001 00F0 1000" + frame(61, tagWith()) + frame(61, tagWith()));
  talk.hangUp();
  CHECK(talk.reads.size() == 2);
  CHECK(talk.dropped("bad_frame") == 1);
  CHECK(talk.health.back() == "dock down: closed");
}

TEST_CASE("random damage to one frame costs the frames around it nothing") {
  Random random(4);
  for (int round = 0; round < 1000; ++round) {
    CAPTURE(round);
    std::vector<Read> sent(9);
    for (Read& read : sent) read = variedRead(random);
    Bytes damaged = encodeReport(std::span(sent).subspan(3, 3));
    mangle(damaged, random);
    Conversation talk;
    talk.feedBytes(encodeReport(std::span(sent).first(3)));
    talk.feedBytes(damaged);
    talk.feedBytes(encodeReport(std::span(sent).last(3)));

    REQUIRE(talk.reads.size() >= 6);
    const auto same = [](std::span<const Read> left, std::span<const Read> right) {
      return std::ranges::equal(left, right, {}, &Read::epc, &Read::epc);
    };
    CHECK(same(std::span(talk.reads).first(3), std::span(sent).first(3)));
    CHECK(same(std::span(talk.reads).last(3), std::span(sent).last(3)));
  }
}

TEST_CASE("random damage never breaks the session, and most reads survive it") {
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
    for (std::uint32_t faults = 1 + random.below(6); faults > 0; --faults) {
      mangle(stream, random);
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
  CHECK(kept > 1000 * reads.size() / 2);
}

}  // namespace
}  // namespace edge::readers::llrp
