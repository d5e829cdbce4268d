#include "tests/transport/epcis/rig.h"

namespace edge::epcis {
namespace {

const std::string link_site = "epcis.identifiers = 'digital-link'";
const std::string acme_site =
    "[epcis.namespaces]\nacme = 'https://acme.example/'\nlab = 'urn:lab:'";

TEST_CASE("an event takes its id, time, offset and read point from its row") {
  Rig rig("", "Europe/Berlin");
  rig.row.place = PlaceId{0};
  const Message message = rig.build(
      "objectevent",
      R"({"BIZSTEP":"Shipping","epclist":"3074257BF7194E4000001A85","action":"observe"})");
  CHECK(message.type == Message::Type::kEpcis);
  CHECK(message.name == "rule");
  CHECK(message.fault == "");
  CHECK(message.namespaces == "");
  CHECK(message.body ==
        R"({"type":"ObjectEvent","eventID":"urn:uuid:1","eventTime":"2026-03-02T08:00:01.250Z",)"
        R"("eventTimeZoneOffset":"+01:00","action":"OBSERVE",)"
        R"("epcList":["urn:epc:id:sgtin:0614141.812345.6789"],"bizStep":"shipping",)"
        R"("readPoint":{"id":"urn:epc:id:sgln:0614141.00777.1"}})");
}

TEST_CASE("the offset is the one in force at the event's own time") {
  const Json summer =
      Rig("", "Europe/Berlin")
          .event("ObjectEvent", observing(R"("eventTime":"2026-07-01T12:00:00-04:00")"));
  CHECK(summer["eventTime"] == "2026-07-01T16:00:00.000Z");
  CHECK(summer["eventTimeZoneOffset"] == "+02:00");
  CHECK(Rig("", "America/St_Johns").event("ObjectEvent", observing(""))["eventTimeZoneOffset"] ==
        "-03:30");
  CHECK(Rig().event("ObjectEvent",
                    observing(R"("eventTimeZoneOffset":"+14:00")"))["eventTimeZoneOffset"] ==
        "+14:00");
}

TEST_CASE("NULL and empty parts are left out, and defaults then apply") {
  Rig rig;
  rig.row.place = PlaceId{1};
  const std::string empties =
      R"("disposition":null,"eventTime":null,"readPoint":null,"eventID":null,"sourceList":[null],)"
      R"("quantityList":[],"persistentDisposition":{"set":[],"unset":null})";
  CHECK(rig.event("ObjectEvent", observing(empties)) == rig.event("ObjectEvent", observing("")));
  rig.row.place = PlaceId{2};
  CHECK(!rig.event("ObjectEvent", observing("")).contains("readPoint"));
}

TEST_CASE("every spelling of an EPC is one entry of a list") {
  const std::string arguments =
      R"x({"action":"ADD","epcList":["3074257BF7194E4000001A85",null,"E2801160",
      "urn:epc:tag:sgtin-198:1.0614141.812345.6789","(01)80614141123458(21)6789","(00)106141412345678908",
      "urn:epc:id:gid:1.2.3"]})x";
  CHECK(Rig().event("ObjectEvent", arguments)["epcList"] ==
        Json{kCaseUrn, "urn:epc:raw:32.xE2801160", "https://id.gs1.org/00/106141412345678908",
             "urn:epc:id:gid:1.2.3"});
  CHECK(Rig(link_site).event("ObjectEvent", arguments)["epcList"] ==
        Json{"https://id.gs1.org/01/80614141123458/21/6789", "urn:epc:raw:32.xE2801160",
             "https://id.gs1.org/00/106141412345678908", "urn:epc:id:gid:1.2.3"});
}

TEST_CASE("an EPC may be both an input and an output") {
  const Json event =
      Rig().event("TransformationEvent", R"({"inputEPCList":"E280","outputEPCList":"E280"})");
  CHECK(event["inputEPCList"] == event["outputEPCList"]);
}

TEST_CASE("a location is a name, an EPC, a URI or an object") {
  const auto location = [](const std::string& site, const std::string& given) {
    return Rig(site).event("ObjectEvent", observing(R"("bizLocation":)" + given))["bizLocation"].at(
        "id");
  };
  CHECK(location("", R"("door-1")") == "urn:epc:id:sgln:0614141.00777.1");
  CHECK(location("", R"({"ID":"yard"})") == "geo:50.9,6.9");
  CHECK(location("", R"("3274257BF46072000000162E")") == "urn:epc:id:sgln:0614141.12345.5678");
  CHECK(location("", R"("https://example.com/dock/01/5")") == "https://example.com/dock/01/5");
  CHECK(location(link_site, R"("door-1")") == "https://id.gs1.org/414/0614141007776/254/1");
  CHECK(location(link_site, R"("urn:epc:id:sgln:0614141.00777.0")") ==
        "https://id.gs1.org/414/0614141007776");
  CHECK(location(link_site, R"("urn:epc:id:pgln:0614141.00777")") ==
        "https://id.gs1.org/417/0614141007776");
  CHECK(location(link_site, R"("urn:epc:id:imovn:9176187")") == "urn:epc:id:imovn:9176187");
}

TEST_CASE("a class is written in the site's style") {
  struct Row {
    std::string given, urn, link;
  };
  const std::string product = "https://id.gs1.org/01/80614141123458";
  const std::string pattern = "urn:epc:idpat:sgtin:0614141.812345.*";
  const std::string lot = "urn:epc:class:lgtin:0614141.812345.A%2F7";
  const std::string company = "urn:epc:idpat:sgtin:0614141.*.*";
  const std::string crate = "urn:epc:idpat:grai:0614141.12345.*";
  for (const Row& row :
       std::vector<Row>{{pattern, pattern, product},
                        {"3074257BF7194E4000001A85", pattern, product},
                        {"80614141123458", product, product},
                        {product + "/10/7", product + "/10/7", product + "/10/7"},
                        {lot, lot, product + "/10/A%2F7"},
                        {company, company, company},
                        {crate, crate, "https://id.gs1.org/8003/00614141123452"}}) {
    const std::string arguments =
        observing(R"("quantityList":{"epcClass":")" + row.given + R"("})");
    CHECK(Rig().event("ObjectEvent", arguments)["quantityList"][0]["epcClass"] == row.urn);
    CHECK(Rig(link_site).event("ObjectEvent", arguments)["quantityList"][0]["epcClass"] ==
          row.link);
  }
}

TEST_CASE("equal words are merged, but equal quantities are not") {
  const Json event = Rig().event("ObjectEvent", observing(R"(
      "persistentDisposition":{"set":["damaged","urn:epcglobal:cbv:disp:damaged"]},
      "quantityList":[{"epcClass":"a:b","quantity":2},{"epcClass":"a:b","quantity":2}])"));
  CHECK(event["persistentDisposition"].dump() == R"({"set":["damaged"]})");
  CHECK(event["quantityList"].size() == 2);
}

TEST_CASE("a unit goes only with a number") {
  const Json event = Rig().event("ObjectEvent", observing(R"("sensorElementList":{"sensorReport":[
      {"uom":"CEL","type":"Temperature","value":4.5},{"type":"Temperature","value":null,"uom":"CEL"}]})"));
  CHECK(
      event["sensorElementList"].dump() ==
      R"([{"sensorReport":[{"type":"Temperature","value":4.5,"uom":"CEL"},{"type":"Temperature"}]}])");
}

TEST_CASE("a message declares just the namespaces that its event uses") {
  const Rig rig(acme_site);
  CHECK(rig.build("ObjectEvent", observing(R"("acme:a":null,"cbvmda:lotNumber":"7")")).namespaces ==
        "");
  CHECK(rig.build("ObjectEvent", observing(R"("bizStep":"lab:washing")")).namespaces ==
        R"({"lab":"urn:lab:"})");
  const Message both =
      rig.build("ObjectEvent", observing(R"("ACME:size":{"lab:w":[1,1,true],"h":2.5})"));
  CHECK(both.namespaces == R"({"acme":"https://acme.example/","lab":"urn:lab:"})");
  CHECK(both.body.ends_with(R"("acme:size":{"lab:w":[1,1,true],"h":2.5}})"));
}

TEST_CASE("an extension takes a value of any kind, and text stays text") {
  auto arguments = Rig::argumentsOf(observing(""));
  arguments.insert(arguments.end(),
                   {{"acme:tag", Value::ofEpc(Epc::parse("3074257BF7194E4000001A85"))},
                    {"acme:at", Value::ofTime(test::at(2))},
                    {"acme:took", Value::ofDuration(1500ms)},
                    {"acme:note", Value::ofText("\"},\n\xFF")}});
  const Json event = Json::parse(Rig(acme_site).build("ObjectEvent", arguments).body);
  CHECK(event["acme:tag"] == kCaseUrn);
  CHECK(event["acme:at"] == "2026-03-02T08:00:02.000Z");
  CHECK(event["acme:took"] == 1.5);
  CHECK(event["acme:note"] == "\"},\n\uFFFD");
}

TEST_CASE("an aggregation tells what it packs and unpacks") {
  const Rig rig;
  const auto packing = [&rig](const std::string& action, const std::string& more) {
    return rig.packing("AggregationEvent", R"({"parentID":"3174257BF4499602D2000000","action":")" +
                                               action + '"' + more + "}");
  };
  const auto packed =
      packing("add", R"(,"childEPCs":["E280","urn:epc:id:sscc:0614141.1234567890","E281","e280"])");
  REQUIRE(packed);
  CHECK(packed->action == Packing::Action::kAdd);
  CHECK(packed->parent == Epc::parse(kPalletUrn));
  CHECK(packed->children == std::vector{Epc::parse("E280"), Epc::parse("E281")});
  CHECK(packing("OBSERVE", R"(,"childEPCs":"E280")").value().action == Packing::Action::kObserve);
  CHECK(packing("DELETE", "").value().action == Packing::Action::kDelete);
  CHECK(packing("DELETE", "").value().children.empty());

  CHECK(!packing("DELETE", R"(,"childEPCs":[])"));
  CHECK(!packing("DELETE", R"(,"childQuantityList":{"epcClass":"a:b"})"));
  CHECK(!packing(
      "ADD",
      R"(,"childEPCs":"E280","errorDeclaration":{"declarationTime":"2026-03-02T09:00:00Z"})"));
  CHECK(
      !rig.packing("AggregationEvent",
                   R"({"action":"ADD","parentID":"https://example.com/box","childEPCs":"E280"})"));
  CHECK(
      !rig.packing("AssociationEvent", R"({"action":"ADD","parentID":"E281","childEPCs":"E280"})"));
}

TEST_CASE("a mistake in the [epcis] table is refused") {
  const auto error = [](const std::string& site) { return test::errorOf([&] { Rig rig(site); }); };
  CHECK(error("epcis.identifers = 'urn'").ends_with("did you mean 'identifiers'?"));
  CHECK(error("epcis.identifiers = 'digital_link'").find("digital-link") != std::string::npos);
  CHECK(error("epcis.namespaces.acme = 'acme.example'").ends_with("'acme.example' is not a URI"));
  CHECK(error("epcis.namespaces.my_co = 'a:b'")
            .ends_with("a prefix is a letter, then letters, digits, '-' or '.'"));
  CHECK(error("epcis.namespaces.urn = 'a:b'").ends_with("this prefix is reserved"));
  CHECK(error("epcis.namespaces.gs1 = 'a:b'")
            .ends_with("'gs1' already stands for https://gs1.org/voc/"));
  CHECK(error("epcis.namespaces.gs1 = 'https://gs1.org/voc/'") == "no error");
  std::string many = "[epcis.namespaces]\n";
  for (int i = 0; i < 64; ++i) many += "p" + std::to_string(i) + " = 'a:b'\n";
  CHECK(error(many) == "no error");
  CHECK(error(many + "q = 'a:b'").ends_with("a site has at most 64 namespaces"));
}

}  // namespace
}  // namespace edge::epcis
