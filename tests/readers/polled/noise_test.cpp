#include <algorithm>

#include "core/random.h"
#include "tests/readers/polled/family.h"

namespace edge::readers::polled {
namespace {

const std::vector<std::string> kFamilies{"chafon", "r200", "r2000"};

Bytes randomBytes(Random& random, std::size_t count) {
  Bytes bytes(count);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.next());
  return bytes;
}

void hearInPieces(Polled& reader, ByteView stream, Random& random) {
  while (!stream.empty()) {
    const std::size_t size = std::min<std::size_t>(1 + random.below(40), stream.size());
    reader.hear(stream.first(size));
    stream = stream.subspan(size);
  }
}

TEST_CASE("noise that claims to be a long frame holds up the next for only a moment") {
  for (const auto& [family, noise] :
       {std::pair{"chafon", "F00001"}, {"r200", "AA022200F0"}, {"r2000", "A0F00189"}}) {
    Polled reader(family);
    reader.hearHex(noise + (noise + tagFrame(family, kCarton)));
    reader.wait(FrameFinder::kPatience);
    CHECK(reader.epcs() == std::vector{kCarton});
    CHECK(reader.dropped("bad_frame") == 1);
  }
}

TEST_CASE("a frame that comes very slowly is not lost") {
  for (const std::string& family : kFamilies) {
    Polled reader(family, "timeout = '1h'");
    for (const std::uint8_t byte : link::bytesOfHex(tagFrame(family, kCarton))) {
      reader.hear(Bytes{byte});
      reader.wait(300ms);
    }
    CHECK(reader.epcs() == std::vector{kCarton});
    CHECK(reader.dropped("bad_frame") == 0);
  }
}

TEST_CASE("a frame that claims too great a length is refused at its header") {
  Polled reader("r200");
  reader.hearHex("AA 02 22 FFFF" + tagFrame("r200", kCarton));
  CHECK(reader.epcs() == std::vector{kCarton});
}

TEST_CASE("a torn R2000 frame whose sum comes out right by chance is no tag") {
  Bytes torn = link::bytesOfHex(tagFrame("r2000", kCarton));
  const Bytes next = link::bytesOfHex(tagFrame("r2000", kCarton));
  torn.resize(10);
  // One of these makes it add up.
  for (int byte = 0; byte < 256; ++byte) {
    torn.back() = static_cast<std::uint8_t>(byte);
    Polled reader("r2000");
    reader.hear(torn);
    for (const std::uint8_t each : next) reader.hear(Bytes{each});
    reader.wait(FrameFinder::kPatience);
    CHECK(reader.epcs() == std::vector{kCarton});
  }
}

TEST_CASE("a tag whose EPC looks like a frame is read as itself") {
  for (const std::string& epc :
       {r2000Frame("0189 8C 0800 ABCD 37") + "00", "A0130189" + kCarton.substr(8)}) {
    Polled reader("r2000");
    reader.hearHex(tagFrame("r2000", epc));
    reader.wait(FrameFinder::kPatience);
    CHECK(reader.epcs() == std::vector{epc});
  }
}

TEST_CASE("frames among random noise and torn frames are found, however the stream is split") {
  for (const std::string& family : kFamilies) {
    CAPTURE(family);
    Random random(7);
    Polled reader(family);
    std::vector<std::string> sent;
    Bytes stream;
    for (int i = 0; i < 500; ++i) {
      Bytes noise = randomBytes(random, random.below(30));
      if (random.chance(0.3)) {
        noise = link::bytesOfHex(tagFrame(family, kCarton));
        noise.resize(random.below(noise.size() - 2));
      }
      sent.push_back("E2" + toHex(randomBytes(random, 11)));
      std::ranges::copy(noise, std::back_inserter(stream));
      std::ranges::copy(link::bytesOfHex(tagFrame(family, sent.back())),
                        std::back_inserter(stream));
    }
    hearInPieces(reader, stream, random);
    reader.hangUp();
    CHECK(reader.epcs() == sent);
  }
}

TEST_CASE("intact frames with random content give nothing impossible") {
  const Bytes commands = link::bytesOfHex("00 01 21 2F 46 47 EE 03 1A 22 28 B6 FF 60 61 72 74 89");
  for (const std::string& family : kFamilies) {
    Random random(11);
    Polled reader(family, "timeout = '1h'\ninputs = [1, 2]\nantennas = [1, 2]");
    for (int i = 0; i < 4000; ++i) {
      Bytes body = randomBytes(random, 3 + random.below(random.chance(0.9) ? 9 : 200));
      // Small numbers are likelier to be a status, a count or a length that fits.
      for (std::uint8_t& byte : body) byte = random.chance(0.7) ? byte & 3 : byte;
      body[1] = commands[random.below(commands.size())];
      const auto wrap = family == "chafon" ? chafonFrame
                        : family == "r200" ? r200Frame
                                           : r2000Frame;
      reader.hearHex(wrap(toHex(body)));
      if (random.chance(0.05)) reader.conversation->setOutput(body[0] & 7, random.chance(0.5));
      if (random.chance(0.05)) reader.wait(std::chrono::milliseconds(random.below(700)));
    }
    CHECK(reader.dropped("bad_tag_report") > 0);
    CHECK(reader.progress <= reader.now);
    CHECK(std::ranges::all_of(reader.reads, [&](const Read& read) {
      return !read.epc.empty() && read.antenna >= 1 && read.antenna <= 8 &&
             read.reader == ReaderId{3} && read.time <= reader.now;
    }));
  }
}

}  // namespace
}  // namespace edge::readers::polled
