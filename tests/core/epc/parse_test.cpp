#include "core/epc/epc.h"
#include "core/epc/parts.h"
#include "tests/support/support.h"

namespace edge {
namespace {

TEST_CASE("an EPC may be written in many ways") {
  const Epc tag = Epc::parse("3074257BF7194E4000001A85");
  for (const std::string text : {
           "3074257bf7194e4000001a85",
           " 0x3074257BF7194E4000001A85\r\n",
           "3074 257B F719 4E40 0000 1A85",
           "0x3074257B 0XF7194E40 0x00001A85",
           "URN:EPC:ID:SGTIN:0614141.812345.6789",
           "urn:epc:raw:96.x3074257BF7194E4000001A85",
           "https://id.gs1.org/01/80614141123458/21/6789",
           "http://example.com:8080/a/00/01/80614141123458/10/LOT/21/67%389/?17=260101#top",
           "(01)80614141123458(21)6789",
           "(17) 260101 (21) 6789 (01) 8 0614141 12345 8",
           "]C10180614141123458216789",
           "]d201806141411234581726010110LOT\035216789",
       }) {
    CAPTURE(text);
    CHECK(Epc::parse(text) == tag);
  }
}

TEST_CASE("on a label with several keys, the SSCC names the thing") {
  CHECK(Epc::parse("(01)80614141123458(414)0614141123452(00)106141412345678908") ==
        Epc::parse("3174257BF4499602D2000000"));
}

TEST_CASE("a spelling gives only what it tells") {
  const Epc pure = Epc::parse("urn:epc:id:sgtin:0614141.812345.6789");
  CHECK(!pure.hex());
  CHECK(!pure.tagUri());
  CHECK(pure.bytes().empty());
  CHECK(pure.text() == "urn:epc:id:sgtin:0614141.812345.6789");
  const Epc scanned = Epc::parse("(01)80614141123458(21)a/b");
  CHECK(!scanned.uri());
  CHECK(scanned.text() == "https://id.gs1.org/01/80614141123458/21/a%2Fb");
  CHECK(Epc().text().empty());
  CHECK(!Epc().hex());
  CHECK(!Epc().uri());
}

TEST_CASE("a GLN with no extension is the SGLN with extension 0") {
  const Epc place = Epc::parse("urn:epc:id:sgln:0614141.12345.0");
  CHECK(place.digitalLink().value() == "https://id.gs1.org/414/0614141123452");
  CHECK(Epc::parse("https://id.gs1.org/414/0614141123452/254/0") == place);
}

TEST_CASE("cases that other decoders have got wrong") {
  const auto link = [](const char* text) {
    return Epc::parse(text).digitalLink().value().substr(18);
  };
  const auto uri = [](const char* text) { return Epc::parse(text).uri().value().substr(11); };
  CHECK(link("3036142C8C008F8000053244") == "/01/08719139005740/21/340548");
  CHECK(uri("3036142C8C008F8000053244") == "sgtin:8719139.000574.340548");
  CHECK(epc::gtin(Epc::parse("303403332C121B2F276CB8E8")).value() == "00052427185402");
  CHECK(uri("urn:epc:id:sscc:4610052.9000000007") == "sscc:4610052.9000000007");
  CHECK(uri("31D66259FC00000005000000") == "sscc:9999999.0000000005");
  CHECK(link("urn:epc:id:sscc:4012345.3111111111") == "/00/340123451111111111");
  CHECK(link("(01)60573421(21)1") == "/01/00000060573421/21/1");
  CHECK(link("https://example.com/01/2100000109869/21/1") == "/01/02100000109869/21/1");
  CHECK(Epc::parse("(8003)040123451111187") == Epc::parse("urn:epc:id:grai:4012345.11111.7"));
  CHECK(uri("3000E2009A9040060AF000000372") == "sgtin:242668184592.0.25953304576");
  CHECK(uri("320039318D8401FFFFFFFFFF") == "sgln:061411123456..2199023255551");
  CHECK(uri("341BD08FFFFFFFFFFFFFFFFF") == "giai:999999.4611686018427387903");
}

TEST_CASE("an error names its cause") {
  const std::pair<std::string, std::string> cases[] = {
      {" ", "it is empty"},
      {"pallet 7", "expected hex, a urn:epc: URI"},
      {"0x", "expected hex"},
      {"3.07E+23", "a spreadsheet has turned it into a number"},
      {"3,07425e23", "a spreadsheet"},
      {"3074257BF7194E4000001A8", "it has an odd number of hex digits (23)"},
      {"3074257BF7194E4000001A850", "it has an odd number of hex digits (25)"},
      {std::string(130, 'E'), "it has more than 512 bits"},
      {std::string(100000, 'E'), "it is too long"},
      {"urn:uuid:1", "an EPC's URN begins"},
      {"urn:epc:idpat:sgtin:0614141.812345.*", "it names a class, not one thing"},
      {"urn:epc:id:sgtn:0614141.812345.6789", "unknown scheme 'sgtn'; did you mean 'sgtin'?"},
      {"urn:epc:id:sgtin:0614141.812345", "it needs 3 fields separated by dots"},
      {"urn:epc:id:sgtin:0614141.12345.1",
       "the company prefix and the reference need 13 digits together, not 12"},
      {"urn:epc:id:sgtin:06141.41812345.1", "the company prefix '06141' is not 6 to 12 digits"},
      {"urn:epc:id:sgtin:0614141.812345.", "the serial is missing"},
      {"urn:epc:id:sgtin:0614141.812345.a b", "the serial may not hold ' '"},
      {"urn:epc:id:sgtin:0614141.812345.é", "the serial is not ASCII"},
      {"urn:epc:id:sgtin:0614141.812345.5%", "a '%' must be written as %25"},
      {"urn:epc:id:sgtin:0614141.812345." + std::string(21, 'a'),
       "the serial needs 1 to 20 characters, not 21"},
      {"urn:epc:id:giai:0614141.", "nothing follows the company prefix"},
      {"urn:epc:id:gid:1.02.3", "the class may not begin with 0"},
      {"urn:epc:tag:sgtin-96:0614141.812345.6789",
       "it needs 4 fields separated by dots, the filter first"},
      {"urn:epc:tag:sgtin-96:8.0614141.812345.6789", "the filter '8' is not a number from 0 to 7"},
      {"urn:epc:tag:sgtin-96:3.0614141.812345.06789",
       "in sgtin-96 the serial must be a number up to 274877906943"},
      {"urn:epc:tag:sgtin-96:3.0614141.812345.274877906944",
       "in sgtin-96 the serial must be a number"},
      {"urn:epc:tag:cpi-96:3.061414112345.1000.1",
       "in cpi-96 the reference must be a number up to 999 "},
      {"urn:epc:raw:96.xE280", "its hex digits do not make 96 bits"},
      {"urn:epc:raw:10.xFFF", "its hex digits do not make 10 bits"},
      {"(01)80614141123450(21)1", "the check digit of the GTIN is 0, but should be 8"},
      {"(00)10614141234567890", "the SSCC needs 18 digits"},
      {"(01)80614141123458", "a GTIN with no serial names a class, not one thing"},
      {"(8003)04012345111118", "a GRAI with no serial names a class"},
      {"(10)LOT", "it has no GS1 key"},
      {"]A0123", "']A0' does not mark a GS1 barcode"},
      {"https://id.gs1.org/21/2018/01/70614141123451",
       "in a Digital Link the key comes before the serial"},
  };
  for (const auto& [text, cause] : cases) {
    const std::string error = test::errorOf([&given = text] { Epc::parse(given); });
    const std::string wanted = " is not an EPC: " + cause;
    CHECK(error.substr(std::min(error.find(" is not an EPC"), error.size()), wanted.size()) ==
          wanted);
  }
}

TEST_CASE("an EPC's parts") {
  const Epc item = Epc::parse("urn:epc:tag:sgtin-198:3.0614141.812345.a%2Fb");
  CHECK(epc::schemeName(item) == "sgtin");
  CHECK(epc::gtin(item).value() == "80614141123458");
  CHECK(epc::serial(item).value() == "a/b");
  CHECK(epc::companyPrefix(item).value() == "0614141");
  CHECK(epc::filter(item).value() == 3);
  CHECK(epc::classUri(item).value() == "urn:epc:idpat:sgtin:0614141.812345.*");
  CHECK(epc::classLink(item).value() == "https://id.gs1.org/01/80614141123458");

  const Epc piece = Epc::parse("urn:epc:id:itip:4012345.012345.01.02.981");
  CHECK(epc::gtin(piece).value() == "04012345123456");
  CHECK(epc::classLink(piece).value() == "https://id.gs1.org/8006/040123451234560102");
  CHECK(!epc::filter(piece));

  const Epc pallet = Epc::parse("(00)106141412345678908");
  CHECK(epc::schemeName(pallet) == "sscc");
  CHECK(!(epc::gtin(pallet) || epc::serial(pallet) || epc::companyPrefix(pallet) ||
          epc::classUri(pallet)));
  CHECK(epc::schemeName(Epc::parse("E280")) == "raw");
  CHECK(!epc::filter(Epc::parse("urn:epc:tag:gid-96:1.2.3")));
}

}  // namespace
}  // namespace edge
