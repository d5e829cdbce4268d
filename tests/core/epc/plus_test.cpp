#include "core/epc/plus.h"

#include <fmt/core.h>

#include "core/epc/parts.h"
#include "core/epc/pattern.h"
#include "core/recording/parse.h"
#include "core/text.h"
#include "tests/support/support.h"

namespace edge::epc {
namespace {

/// Puts a tag together field by field.
class TagBits {
 public:
  TagBits& hex(std::string_view digits) {
    for (const char digit : digits) number(std::stoul(std::string(1, digit), nullptr, 16), 4);
    return *this;
  }
  TagBits& number(std::uint64_t value, std::size_t count) {
    bits_.append(value, count);
    return *this;
  }
  TagBits& text(std::uint64_t alphabet, std::size_t length) {
    return number(alphabet, 3).number(length, 5);
  }
  Epc epc() {
    bits_.padTo((bits_.size() + 15) / 16 * 16);
    return Epc::fromBytes(bits_.bytes());
  }

 private:
  Bits bits_;
};

TagBits sgtinPlus(bool with_data = false) {
  return TagBits().hex(with_data ? "F7B" : "F73").hex("80614141123458");
}

TEST_CASE("a '+' serial may be in any of six alphabets") {
  const auto serialOf = [](TagBits& bits) { return serial(bits.epc()).value_or("raw"); };
  CHECK(serialOf(sgtinPlus().text(0, 4).number(42, 14)) == "0042");
  CHECK(serialOf(sgtinPlus().text(0, 20).number(5, 3).hex("6BC75E2D630FFFFF")) ==
        "99999999999999999999");
  CHECK(serialOf(sgtinPlus().text(1, 3).hex("A0F")) == "A0F");
  CHECK(serialOf(sgtinPlus().text(2, 3).hex("A0F")) == "a0f");
  CHECK(serialOf(sgtinPlus().text(3, 2).number(26, 6).number(63, 6)) == "a_");
  CHECK(serialOf(sgtinPlus().text(4, 2).number('%', 7).number('z', 7)) == "%z");
  CHECK(serialOf(sgtinPlus().text(5, 4).number(1600 + 27 * 40 + 39 + 1, 16).number(41601, 16)) ==
        "A-9Z");

  CHECK(serialOf(sgtinPlus().text(0, 4).number(10000, 14)) == "raw");
  CHECK(serialOf(sgtinPlus().text(6, 1).number(1, 4)) == "raw");
  CHECK(serialOf(sgtinPlus().text(0, 0)) == "raw");
  CHECK(serialOf(sgtinPlus().text(1, 20).hex("A")) == "raw");
  CHECK(serialOf(sgtinPlus().text(4, 1).number('$', 7)) == "raw");
  CHECK(serialOf(sgtinPlus().text(0, 4).number(42, 14).number(1, 1)) == "raw");
  CHECK(serialOf(TagBits().hex("F7380614141123459").text(0, 1).number(1, 4)) == "raw");
}

TEST_CASE("home-made tags that count up behind a '+' header stay apart") {
  for (std::uint64_t head = 0xE000; head <= 0xFFFF; head += 0x80) {
    const auto numbered = [head](std::uint64_t number) {
      return TagBits().number(head, 16).number(0, 48).number(number, 32).epc();
    };
    CAPTURE(head);
    CHECK(numbered(1) != numbered(0x1234));
    CHECK(!numbered(1).digitalLink());
  }
}

TEST_CASE("a '+' tag is the same thing as its 96-bit twin, and has no URN") {
  const Epc plus = sgtinPlus().text(0, 4).number(6789, 14).epc();
  const Epc twin = Epc::parse("3074257BF7194E4000001A85");
  CHECK(plus.bitCount() == 96);
  CHECK(plus == twin);
  CHECK(plus.hash() == twin.hash());
  CHECK(filter(plus) == 3);
  CHECK(!plus.uri());
  CHECK(!plus.tagUri());
  CHECK(Epc::of(*plus.identifier()) == twin);
  CHECK(Pattern::parse("urn:epc:idpat:sgtin:0614141.812345.[6000-7000]").matches(plus));
  CHECK(!Pattern::parse("urn:epc:idpat:sgtin:0614142.*.*").matches(plus));
  CHECK(!Pattern::parse("urn:epc:pat:sgtin-96:*.*.*.*").matches(plus));
  CHECK(Pattern::parse("F7").matches(plus));
  CHECK(TagBits().hex("FA306141415678F").epc() == Epc::parse("urn:epc:id:giai:0614141.5678"));
}

TEST_CASE("data behind a '+' EPC is in its link, and is no part of its identity") {
  TagBits bits = sgtinPlus(true).text(0, 1).number(7, 4);
  bits.hex("17").number(27, 7).number(2, 4).number(28, 5);
  bits.hex("10").text(1, 2).hex("B4").hex("3103").number(1250, 20);
  const Epc tag = TagBits(bits).epc();
  CHECK(tag.digitalLink().value() ==
        "https://id.gs1.org/01/80614141123458/10/B4/21/7?17=270228&3103=001250");
  CHECK(tag.elementString().value() == "(01)80614141123458(21)7(17)270228(10)B4(3103)001250");
  CHECK(identityLink(tag).value() == "https://id.gs1.org/01/80614141123458/21/7");
  CHECK(tag == Epc::parse("urn:epc:id:sgtin:0614141.812345.7"));

  const Epc with_unknown_data = bits.hex("5512").epc();
  CHECK(with_unknown_data.digitalLink() == tag.digitalLink());
}

TEST_CASE("each layout of '+' data is read") {
  const auto with = [](std::string_view ai) { return sgtinPlus(true).text(1, 1).hex("A").hex(ai); };
  const auto day = [](TagBits bits) { return bits.number(26, 7).number(12, 4).number(31, 5); };
  CHECK(dataOf(with("4330").number(1850, 20).number(1, 1).epc(), "4330") == "001850-");
  CHECK(dataOf(with("4307").number(3, 6).number(4, 6).epc(), "4307") == "DE");
  CHECK(dataOf(with("4321").number(1, 1).epc(), "4321") == "1");
  CHECK(dataOf(with("7258").hex("13").epc(), "7258") == "1/3");
  CHECK(dataOf(with("37").number(2, 4).number(24, 7).epc(), "37") == "24");
  CHECK(dataOf(day(with("7003")).number(23, 5).number(59, 6).epc(), "7003") == "2612312359");
  CHECK(dataOf(day(with("8008").number(0, 2)).number(7, 5).epc(), "8008") == "26123107");
  CHECK(dataOf(day(day(with("7007").number(1, 1))).epc(), "7007") == "261231261231");
  const Epc on_a_pallet = with("00").hex("106141412345678908").epc();
  CHECK(dataOf(on_a_pallet, "00") == "106141412345678908");
  CHECK(Epc::parse(on_a_pallet.elementString().value()) == on_a_pallet);
}

TEST_CASE("a '++' tag's host is spelt out, unless it is no host name") {
  const auto hostOf = [](std::initializer_list<std::uint64_t> codes) {
    TagBits bits = TagBits().hex("EF0106141412345678908").number(1, 1).number(codes.size(), 6);
    for (const std::uint64_t code : codes) bits.number(code, 7);
    const std::string link = bits.epc().digitalLink().value();
    return link.substr(0, link.find("/00/"));
  };
  CHECK(hostOf({0x20, 'a', 0x5B}) == "https://id.a.com");
  CHECK(hostOf({0x1F, 'a', 0, 0b0110111}) == "https://www.a.de");
  CHECK(hostOf({'a', 1, 0b0100011}) == "https://a.nl");
  CHECK(hostOf({'a', '"', '/'}) == "https://id.gs1.org");
  CHECK(hostOf({'a', 3, 99}) == "https://id.gs1.org");
}

TEST_CASE("a damaged '+' tag is raw, or equals all its own spellings") {
  Random random(5);
  const std::vector<std::string> seeds{"F7B80614141123458046A140000000000000000000000000",
                                       "FC342CDE795211411234538566CB0AFC525065F1876F0D996D80",
                                       "FAB952114132E83C2BF10000000000000000",
                                       "F0B95211415E87A145BAFB4D19A8C0E400000000",
                                       "F8B952114167890950933800",
                                       "F9809520123456789123500000000000000000000000"};
  int decoded = 0;
  int with_data = 0;
  for (int round = 0; round < 4000; ++round) {
    std::vector<std::uint8_t> bytes = fromHex(seeds[random.below(seeds.size())]).value();
    for (auto changes = random.below(6); changes > 0; --changes) {
      const std::size_t from = random.below(4) == 0 ? 0 : bytes.size() / 2;
      bytes[from + random.below(bytes.size() - from)] =
          static_cast<std::uint8_t>(random.below(256));
    }
    if (random.below(8) == 0) bytes.resize(1 + random.below(Epc::kMostBits / 8));
    const Epc tag = Epc::fromBytes(bytes);
    CAPTURE(toHex(bytes));
    REQUIRE(tag.bytes() == bytes);
    REQUIRE(Epc::parse(tag.text()) == tag);
    if (!tag.digitalLink()) continue;
    ++decoded;
    with_data += extrasOf(tag).data.empty() ? 0 : 1;
    REQUIRE(Epc::parse(*tag.digitalLink()) == tag);
    REQUIRE(Epc::parse(*identityLink(tag)).hash() == tag.hash());
  }
  CHECK(decoded > 1000);
  CHECK(with_data > 100);
}

Epc recordedWithPc(std::string_view hex, int pc) {
  ReaderNames names;
  const std::string line = fmt::format(
      R"({{"stream":"read","time":"2026-03-02T08:00:00Z","reader":"r","antenna":1,"epc":"{}","pc":{}}})",
      hex, pc);
  return std::get<Read>(recording::parseLine(line, Catalog(), names)).epc;
}

TEST_CASE("an ISO tag is not taken for the EPC that its bits would be") {
  const std::string hex = "3074257BF7194E4000001A85";
  const Epc iso = recordedWithPc(hex, 0x31A1);
  CHECK(iso != Epc::parse(hex));
  CHECK(iso.uri().value() == "urn:epc:raw:96.xA1.x" + hex);
  CHECK(iso.hex().value() == hex);
  CHECK(iso.afi() == 0xA1);
  CHECK(!iso.digitalLink());
  CHECK(Epc::parse(iso.text()) == iso);
  CHECK(!Pattern::parse("urn:epc:idpat:sgtin:*.*.*").matches(iso));
  CHECK(Pattern::parse("3074").matches(iso));
  CHECK(recordedWithPc(hex, 0x34A1) == Epc::parse(hex));
  CHECK(!recordedWithPc("F90095201234567891235000", 0x3100).digitalLink());
}

TEST_CASE("an ISO tag equals its hex wherever that is no EPC") {
  for (const char* hex : {"C754E0C72CF4D76DF8E70820", "C754E0C72CF4D76DF8E708200000AAAA"}) {
    const Epc iso = recordedWithPc(hex, 0x31A2);
    CHECK(iso == Epc::parse(hex));
    CHECK(iso.hash() == Epc::parse(hex).hash());
    CHECK(iso.text() == hex);
    CHECK(Epc::parse(iso.uri().value()).afi() == 0xA2);
  }
  CHECK(test::errorOf([] { Epc::parse("urn:epc:raw:16.xA.x1234"); }).ends_with("BITS.xAFI.xHEX"));
}

}  // namespace
}  // namespace edge::epc
