#include <algorithm>

#include "core/epc/epc.h"
#include "core/epc/packed.h"
#include "core/error.h"
#include "core/value.h"
#include "tests/core/epc/examples.h"
#include "tests/support/support.h"

namespace edge {
namespace {

bool areOneIdentity(const Epc& left, const Epc& right) {
  return left == right && left.hash() == right.hash() && Epc::compare(left, right) == 0 &&
         Value::ofEpc(left) == Value::ofEpc(right);
}

/// Every spelling of `epc` must lead back to it.
void checkSpellings(const Epc& epc) {
  CAPTURE(epc.text());
  for (const auto& spelling :
       {std::optional(epc.text()), epc.tagUri(), epc.uri(), epc.digitalLink()}) {
    if (spelling) CHECK(areOneIdentity(Epc::parse(*spelling), epc));
  }
}

TEST_CASE("every partition of every scheme is right in both directions") {
  Random random(1);
  for (const test::ExampleTag& tag : test::exampleTags(random, 10)) {
    CAPTURE(tag.tag_uri);
    const Epc read = Epc::parse(tag.hex);
    CHECK(read.hex().value() == tag.hex);
    CHECK(read.tagUri().value() == tag.tag_uri);
    CHECK(read.uri().value() == tag.uri);
    CHECK(Epc::parse(tag.tag_uri).hex().value() == tag.hex);
    checkSpellings(read);
    // A serial such as "a(09)" cannot be told from a further element.
    if (read.digitalLink() && tag.uri.find('(') == std::string::npos) {
      CHECK(areOneIdentity(Epc::parse(read.elementString().value()), read));
    }
  }
}

TEST_CASE("EPCs are equal, and in order, exactly as their identities are") {
  Random random(2);
  std::vector<Epc> epcs = {Epc(),
                           Epc::parse("00"),
                           Epc::parse("0000"),
                           Epc::fromBits({}, 0),
                           Epc::parse(std::string(28, '0')),
                           Epc::parse(std::string(32, '0'))};
  for (const test::ExampleTag& tag : test::exampleTags(random, 2))
    epcs.push_back(Epc::parse(tag.hex));
  std::sort(epcs.begin(), epcs.end());
  const auto identity = [](const Epc& epc) {
    return epc.digitalLink().value_or(epc.uri().value_or(""));
  };
  std::vector<std::string> distinct = {identity(epcs[0])};
  for (std::size_t i = 1; i < epcs.size(); ++i) {
    const bool same = identity(epcs[i]) == identity(epcs[i - 1]);
    CHECK((epcs[i] == epcs[i - 1]) == same);
    CHECK((epcs[i].hash() == epcs[i - 1].hash()) == same);
    CHECK((epcs[i - 1] < epcs[i]) != same);
    if (!same) distinct.push_back(identity(epcs[i]));
  }
  std::ranges::sort(distinct);
  CHECK(std::ranges::adjacent_find(distinct) == distinct.end());
}

TEST_CASE("the filter, the partition and the size of the encoding are no part of an identity") {
  const Epc tag = Epc::parse("3074257BF7194E4000001A85");
  for (const char* text :
       {"urn:epc:tag:sgtin-96:0.0614141.812345.6789", "urn:epc:tag:sgtin-96:3.061414112.8345.6789",
        "urn:epc:tag:sgtin-198:3.0614141.812345.6789", "3074257BF7194E4000001A850000"}) {
    CHECK(areOneIdentity(Epc::parse(text), tag));
  }
  CHECK(areOneIdentity(Epc::parse("urn:epc:tag:giai-96:1.0614141.5678"),
                       Epc::parse("urn:epc:tag:giai-202:1.061414.15678")));
  CHECK(Epc::parse("urn:epc:id:sgtin:0614141.812345.06789") != tag);
  CHECK(Epc::parse("urn:epc:id:gsrn:0614141.1234567890") !=
        Epc::parse("urn:epc:id:gsrnp:0614141.1234567890"));
}

TEST_CASE("whatever a 96-bit tag holds is kept without allocating") {
  Random random(3);
  for (const test::ExampleTag& tag : test::exampleTags(random, 1)) {
    if (tag.tag_uri.find("-96:") != std::string::npos)
      CHECK(epc::pack(Epc::parse(tag.uri).identifier().value()));
  }
}

TEST_CASE("a tag that does not decode is raw") {
  const std::pair<const char*, std::string> tags[] = {
      {"unprogrammed", "000000000000000000000000"},
      {"no GS1 header", "E28011606000020D6A5C1234"},
      {"partition 7", "307C257BF7194E4000001A85"},
      {"too many digits in the prefix", "3077FFFFFF194E4000001A85"},
      {"too many digits in the reference", "3074257BF7FFFFC000001A85"},
      {"too many digits in a CPI reference", "3C74257BF7FFFFFF80003039"},
      {"reserved bits set", "3174257BF4499602D2000001"},
      {"too short", "3074257BF7194E400000"},
      {"a long encoding cut to 96 bits", "3674257BF6B7A659B2C2BF10"},
      {"no serial", "3674257BF6B7A640000000000000000000000000000000000000"},
      {"a character after the serial's end",
       "3674257BF6B7A659B2C2BF100000004000000000000000000000"},
      {"a space in the serial", "3674257BF6B7A650000000000000000000000000000000000000"},
      {"a coupon serial without its 1", "3F74F4E4E612640000000002"},
      {"a lower-case CAGE code", "2F320634147455900000162E"},
      {"an ADI that never ends", "3B0E0CF5E76C9047759AD003"},
  };
  for (const auto& [why, hex] : tags) {
    const std::string raw = "urn:epc:raw:" + std::to_string(hex.size() * 4) + ".x" + hex;
    const Epc tag = Epc::parse(hex);
    CHECK(tag.uri().value() == raw);
    CHECK(tag.tagUri().value() == raw);
    CHECK(!tag.digitalLink());
  }
}

TEST_CASE("a raw URI gives a number of bits that need not be whole bytes") {
  const std::uint8_t bytes[] = {0xAB, 0xFF};
  const Epc tag = Epc::fromBits(bytes, 10);
  CHECK(tag.bytes() == std::vector<std::uint8_t>{0xAB, 0xC0});
  CHECK(tag.text() == "urn:epc:raw:10.x2AF");
  CHECK(Epc::fromBits(bytes, 96).bitCount() == 16);
}

TEST_CASE("any bits come back as they were read, and the short cut agrees with the long way") {
  Random random(4);
  const auto examples = test::exampleTags(random, 1);
  for (int round = 0; round < 4000; ++round) {
    std::vector<std::uint8_t> bytes =
        Epc::parse(examples[random.below(examples.size())].hex).bytes();
    if (random.chance(0.2)) bytes.resize(1 + random.below(Epc::kMostBits / 8), 0x55);
    for (auto flips = random.below(4); flips > 0; --flips) {
      bytes[random.below(bytes.size())] ^= static_cast<std::uint8_t>(1 << random.below(8));
    }
    const Epc read = Epc::fromBytes(bytes);
    CHECK(read.bytes() == bytes);
    checkSpellings(read);
    checkSpellings(Epc::fromBits(bytes, random.below(bytes.size() * 8)));
    if (bytes.size() != 12 || epc::encodingOf(bytes[0]) == nullptr ||
        epc::encodingOf(bytes[0])->bits != 96)
      continue;
    bytes.resize(14);
    const Epc padded = Epc::fromBytes(bytes);
    CHECK(padded.identifier().has_value() == read.identifier().has_value());
    if (read.identifier()) CHECK(areOneIdentity(padded, read));
  }
}

TEST_CASE("damaged text is an EPC or an error") {
  Random random(5);
  const auto examples = test::exampleTags(random, 0);
  const std::string_view marks("0189aFx.:/%()]*? \x1D\xC3\0", 20);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    const Epc epc = Epc::parse(examples[random.below(examples.size())].hex);
    const std::optional<std::string> spellings[] = {epc.hex(),
                                                    epc.tagUri(),
                                                    epc.uri(),
                                                    epc.digitalLink(),
                                                    epc.elementString(),
                                                    "urn:epc:raw:10.x2AF",
                                                    "]C101806141411234581726010121A"};
    std::string text = spellings[random.below(std::size(spellings))].value_or("0");
    text.replace(random.below(text.size()), random.chance(0.1) ? text.size() : random.below(3),
                 random.below(3), marks[random.below(marks.size())]);
    std::optional<Epc> parsed;
    if (test::errorOf([&] { parsed = Epc::parse(text); }) != "no error") continue;
    checkSpellings(*parsed);
    ++accepted;
  }
  CHECK(accepted > 300);
}

}  // namespace
}  // namespace edge
