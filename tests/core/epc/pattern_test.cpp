#include "core/epc/pattern.h"

#include "tests/core/epc/examples.h"
#include "tests/support/support.h"

namespace edge::epc {
namespace {

bool fits(const std::string& pattern, const std::string& epc) {
  return Pattern::parse(pattern).matches(Epc::parse(epc));
}

TEST_CASE("an identity pattern treats every spelling alike") {
  for (const std::string epc :
       {"3074257BF7194E4000001A85", "urn:epc:tag:sgtin-198:1.061414112.8345.6789",
        "(01)80614141123458(21)6789"}) {
    CAPTURE(epc);
    for (const std::string fields : {"*.*.*", "*.*.6789", "0614141.*.*",
                                     "0614141.812345.[6789-7000]", "0614141.[812345-812345].*"}) {
      CHECK(fits("urn:epc:idpat:sgtin:" + fields, epc));
    }
    for (const std::string fields : {"0614142.*.*", "0614141.012345.*", "*.*.06789", "*.*.A",
                                     "*.*.[0-6788]", "*.*.[6790-9999]"}) {
      CHECK(!fits("urn:epc:idpat:sgtin:" + fields, epc));
    }
    CHECK(!fits("urn:epc:idpat:sgln:*.*.*", epc));
  }
  CHECK(fits("urn:epc:idpat:sgtin:*.*.a%2Fb", "(01)80614141123458(21)a/b"));
  CHECK(!fits("urn:epc:idpat:sgtin:*.*.[0-9]", "(01)80614141123458(21)07"));
  CHECK(fits("urn:epc:idpat:sscc:0614141.[0-5]", "urn:epc:id:sscc:0614141.0000000005"));
  CHECK(!Pattern::parse("urn:epc:idpat:sgtin:*.*.*").matches(Epc()));
}

TEST_CASE("a tag pattern also asks for the encoding, the filter and the partition") {
  const std::string tag = "urn:epc:tag:sgtin-96:3.0614141.812345.6789";
  CHECK(fits("urn:epc:pat:sgtin-96:*.0614141.*.*", tag));
  CHECK(fits("urn:epc:pat:sgtin-96:[2-3].*.*.*", tag));
  CHECK(!fits("urn:epc:pat:sgtin-96:2.*.*.*", tag));
  CHECK(!fits("urn:epc:pat:sgtin-96:*.061414.*.*", tag));
  CHECK(!fits("urn:epc:pat:sgtin-198:*.*.*.*", tag));
  CHECK(!fits("urn:epc:pat:sgtin-96:*.*.*.*", "urn:epc:id:sgtin:0614141.812345.6789"));
}

TEST_CASE("a hex prefix is matched against the tag's own bits") {
  CHECK(fits("e28", "E28011606000020D6A5C1234"));
  CHECK(fits("0x3074 25*", "urn:epc:tag:sgtin-96:3.0614141.812345.6789"));
  CHECK(!fits("3075", "3074257BF7194E4000001A85"));
  CHECK(!fits("E28000", "E280"));
  CHECK(!fits("0", "urn:epc:id:sgtin:0614141.812345.6789"));
}

TEST_CASE("in every scheme a tag's own spelling is a pattern for it alone") {
  Random random(6);
  const auto tags = test::exampleTags(random, 1);
  for (std::size_t i = 1; i < tags.size(); ++i) {
    const test::ExampleTag& tag = tags[i];
    if (tag.uri.ends_with(".*")) continue;
    CAPTURE(tag.tag_uri);
    for (const std::string& pattern : {tag.hex, "urn:epc:pat:" + tag.tag_uri.substr(12),
                                       "urn:epc:idpat:" + tag.uri.substr(11)}) {
      CHECK(fits(pattern, tag.hex));
      if (Epc::parse(tags[i - 1].hex) != Epc::parse(tag.hex))
        CHECK(!fits(pattern, tags[i - 1].hex));
    }
  }
}

TEST_CASE("a pattern that could never match is refused") {
  const auto cause = [](const char* text) {
    const std::string error = test::errorOf([text] { Pattern::parse(text); });
    return error.substr(error.find(": ") + 2);
  };
  CHECK(cause("urn:epc:pat:sgtin-96:0614141.*.*") ==
        "it needs 4 fields separated by dots, the filter first");
  CHECK(cause("urn:epc:pat:sgtin-96:9.*.*.*") == "the filter '9' is not a number from 0 to 7");
  CHECK(cause("urn:epc:idpat:sgtin:*.812345.*") ==
        "with * for the company prefix, the reference must be * too");
  CHECK(cause("urn:epc:idpat:sgtin:0614141.12345.*") == "the reference needs 6 characters, not 5");
  CHECK(cause("urn:epc:idpat:sgtin:[1-2].*.*") ==
        "the company prefix '[1-2]' is not 6 to 12 digits");
  CHECK(cause("urn:epc:idpat:sgtin:*.*.[9-1]") == "the range [9-1] is empty");
  CHECK(cause("urn:epc:idpat:sgtin:*.*.[9]") == "a range is two numbers, such as [10-99]");
  CHECK(cause("").starts_with("expected urn:epc:idpat:"));
  CHECK(cause("urn:epc:id:sgtin:0614141.812345.*").starts_with("expected urn:epc:idpat:"));
}

}  // namespace
}  // namespace edge::epc
