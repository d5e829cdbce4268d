#include <fmt/core.h>

#include <cmath>

#include "core/random.h"
#include "tests/transport/epcis/rig.h"

namespace edge::epcis {
namespace {

/// A constant is refused when the rule is loaded, and a computed value in the same words later.
void checkFault(const std::string& type, const std::string& arguments, const std::string& fault) {
  CAPTURE(arguments);
  const Rig rig("epcis.namespaces.acme = 'https://acme.example/'");
  const std::string at_load = rig.loadError(type, arguments);
  CHECK(at_load.starts_with("rule.sql:"));
  CHECK(at_load.substr(at_load.find(' ') + 1, fault.size()) == fault);
  if (rig.loadError(rig.clauseOf(type, Rig::argumentsOf(arguments))) != "no error") return;
  const Message message = rig.build(type, arguments);
  CHECK(message.fault.substr(0, fault.size()) == fault);
  CHECK(Json::parse(message.body)["type"] == type);
}

void checkPartFault(const std::string& part, const std::string& fault) {
  checkFault("ObjectEvent", observing(part), fault);
}

TEST_CASE("an unknown name is refused with the nearest") {
  checkPartFault(R"("bizStepp":"shipping")",
                 "ObjectEvent has no 'bizStepp'; did you mean 'bizStep'?");
  checkPartFault(R"("childEPCs":"E280")", "ObjectEvent has no 'childEPCs'; it takes eventID, ");
  checkPartFault(R"("ACTION":"ADD")", "'ACTION' is given twice");
  checkPartFault(R"("acme:a":1,"Acme:a":2)", "'acme:a' is given twice");
  checkPartFault(R"("amce:shift":1)",
                 "the prefix 'amce' is not declared in [epcis.namespaces]; did you mean 'acme'?");
  checkPartFault(R"("acme:a":{"@id":1})", "acme:a: '@id' is no name for an extension");
  checkPartFault(R"("sourceList":[{"type":"location","source":"yard","acme:a":1}])",
                 "sourceList[1]: a source has no 'acme:a'; it takes type, source");
  checkFault("ObjectEvent", R"({"action":"ADD","epcList":"E280","ilmd":{"lot":"7"}})",
             "ilmd: ilmd has no 'lot'; an extension has a prefix");
}

TEST_CASE("an unknown word is refused with the nearest") {
  checkPartFault(R"("bizStep":"shiping")",
                 "bizStep: unknown business step 'shiping'; did you mean 'shipping'?");
  checkPartFault(R"("disposition":"urn:epcglobal:cbv:bizstep:shipping")",
                 "disposition: unknown disposition");
  checkPartFault(R"("bizStep":"https://ref.gs1.org/cbv/BizStep-shiping")",
                 "bizStep: unknown business step");
  checkPartFault(R"("sensorElementList":{"sensorReport":{"type":"Humidity"}})",
                 "sensorElementList.sensorReport.type: unknown measurement type 'Humidity'");
  checkFault("ObjectEvent", R"({"action":"my:own","epcList":"E280"})",
             "action: unknown action 'my:own'; use one of ADD, OBSERVE, DELETE");
}

TEST_CASE("a malformed value is refused") {
  checkPartFault(R"("bizStep":3)", "bizStep: expected text, not INTEGER");
  checkPartFault(R"("bizStep":["shipping"])", "bizStep: expected text, not LIST");
  checkPartFault(R"("bizStep":{"id":"shipping"})", "bizStep: expected text, not OBJECT");
  checkPartFault(R"("sourceList":"yard")",
                 "sourceList: expected an object, {name: value}, not TEXT");
  checkPartFault(R"("eventTime":"2026-03-02T08:00:00")",
                 "eventTime: '2026-03-02T08:00:00' is not an RFC 3339");
  for (const std::string offset : {"Z", "+0100", "+14:01", "-01:60"}) {
    checkPartFault(R"("eventTimeZoneOffset":")" + offset + '"',
                   "eventTimeZoneOffset: '" + offset + "' is not an offset");
  }
  checkPartFault(R"("eventID":"374d95fc-9457")", "eventID: '374d95fc-9457' is not a URI");
  checkPartFault(R"("bizTransactionList":{"bizTransaction":"urn:po:A 7"})",
                 "bizTransactionList.bizTransaction: 'urn:po:A 7' is not a URI");
  checkPartFault(R"("readPoint":"door1")",
                 "readPoint: 'door1' is no URI, zone or portal; did you mean 'door-1'?");
  checkPartFault(R"("readPoint":"A 1")", "readPoint: 'A 1' is no URI, zone or portal");
  checkPartFault(R"("readPoint":"attic")", "readPoint: the site file gives 'attic' no location");
  checkPartFault(R"("readPoint":"urn:epc:id:sgln:0614141.777.1")",
                 "readPoint: 'urn:epc:id:sgln:0614141.777.1' is not an EPC");
  checkPartFault(
      R"("readPoint":"https://id.gs1.org/414/0614141007770")",
      "readPoint: 'https://id.gs1.org/414/0614141007770' is not an EPC: the check digit");
  checkFault("ObjectEvent", R"({"action":"ADD","epcList":["E280","pallet"]})",
             "epcList[2]: 'pallet' is not an EPC");
}

TEST_CASE("quantities and sensor reports are checked") {
  const auto quantity = [](const std::string& members, const std::string& fault) {
    checkPartFault(R"("quantityList":{)" + members + "}", "quantityList" + fault);
  };
  quantity(R"("quantity":1)", ": a quantity needs 'epcClass'");
  quantity(R"("epcClass":"a:b","quantity":0)", ": the quantity must be more than 0");
  quantity(R"("epcClass":"a:b","quantity":1.5)",
           ": a quantity with no uom is a count, and must be whole");
  quantity(R"("epcClass":"80614141123450")",
           ".epcClass: '80614141123450' is no class: the check digit");
  quantity(R"("epcClass":"https://id.gs1.org/01/80614141123450")",
           ".epcClass: 'https://id.gs1.org/01/80614141123450' is no class");
  quantity(R"("epcClass":"urn:epc:idpat:sgtin:0614141.81234.*")",
           ".epcClass: 'urn:epc:idpat:sgtin:0614141.81234.*' is not an EPC pattern");
  quantity(R"("epcClass":"3174257BF4499602D2000000")",
           ".epcClass: 'urn:epc:id:sscc:0614141.1234567890' is not of any class");

  const auto report = [](const std::string& members, const std::string& fault) {
    checkPartFault(R"("sensorElementList":{"sensorReport":{)" + members + "}}",
                   "sensorElementList.sensorReport" + fault);
  };
  report(R"("exception":"ALARM_CONDITION")", ": a sensor report needs 'type'");
  report(R"("type":"Temperature","value":"4")", ".value: expected a number, not TEXT");
  report(R"("type":"Temperature","value":4,"uom":"Celsius")",
         ".uom: 'Celsius' is not a UN/CEFACT unit code");
  report(R"("type":"Count","hexBinaryValue":"F")",
         ".hexBinaryValue: 'F' is not whole bytes in hex");
  checkPartFault(R"("sensorElementList":{"sensorReport":[]})",
                 "sensorElementList: a sensor element needs 'sensorReport'");
}

TEST_CASE("each type of event has its own rules") {
  checkFault("ObjectEvent", R"({"epcList":"E280"})", "ObjectEvent needs 'action'");
  checkFault("ObjectEvent", R"({"action":"ADD","epcList":[]})",
             "epcList, quantityList or sensorElementList must list something");
  checkPartFault(R"("ilmd":{"acme:lot":"7"})", "ilmd is allowed only with the action ADD");
  checkPartFault(R"("errorDeclaration":{"reason":"did_not_occur"})",
                 "errorDeclaration: errorDeclaration needs 'declarationTime'");
  checkFault("AggregationEvent", R"({"action":"ADD","childEPCs":"E280"})",
             "parentID is required, unless the action is OBSERVE");
  checkFault("AggregationEvent", R"({"action":"ADD","parentID":"E280","childEPCs":["E280"]})",
             "childEPCs or childQuantityList must list something");
  checkFault("AssociationEvent", R"({"action":"OBSERVE","childEPCs":"E280"})",
             "AssociationEvent needs 'parentID'");
  checkFault("TransactionEvent", R"({"action":"ADD","epcList":"E280","bizTransactionList":[]})",
             "TransactionEvent needs 'bizTransactionList'");
  checkFault("TransformationEvent", R"({"inputEPCList":"E280"})",
             "a TransformationEvent needs inputs and outputs");
  checkFault("TransformationEvent", R"({"transformationID":"a:b"})",
             "a TransformationEvent needs inputs and outputs");
  CHECK(Rig()
            .build("TransformationEvent", R"({"transformationID":"a:b","inputEPCList":"E280"})")
            .fault == "");
  CHECK(Rig().build("AggregationEvent", R"({"action":"OBSERVE","childEPCs":"E280"})").fault == "");
}

TEST_CASE("sensor data alone needs a read point, which the row may give") {
  const std::string arguments =
      R"({"action":"OBSERVE","sensorElementList":{"sensorReport":{"type":"Count"}}})";
  Rig rig;
  CHECK(rig.loadError("ObjectEvent", arguments) == "no error");
  CHECK(rig.build("ObjectEvent", arguments).fault ==
        "an event with only sensor data needs a readPoint");
  rig.row.place = PlaceId{0};
  CHECK(rig.build("ObjectEvent", arguments).fault == "");
}

TEST_CASE("a computed list that is empty never removes everything") {
  const Rig rig;
  const std::string unpack = R"({"action":"DELETE","parentID":"E280")";
  for (const std::string type : {"AggregationEvent", "AssociationEvent"}) {
    for (const char* children : {"[]", "null", "[null]", R"(["E280"])"}) {
      CHECK(rig.build(type, fmt::format(R"({},"childEPCs":{}}})", unpack, children))
                .fault.starts_with("childEPCs came out empty"));
    }
    CHECK(rig.build(type, unpack + "}").fault == "");
    CHECK(rig.loadError(type, unpack + R"(,"childEPCs":[]})") == "no error");
  }
  CHECK(
      rig.build("TransactionEvent",
                R"({"action":"DELETE","epcList":[],"bizTransactionList":{"bizTransaction":"a:b"}})")
          .fault.starts_with("epcList came out empty"));
}

TEST_CASE("a load error points at the innermost argument, and knows the types of computed ones") {
  const Rig rig;
  EmitClause clause =
      rig.clauseOf("ObjectEvent", Rig::argumentsOf(observing(R"("sourceList":null)")));
  clause.arguments[1].type = {Kind::kList, Kind::kReal};
  CHECK(rig.loadError(clause) == "rule.sql:3:1: epcList: expected an EPC, not REAL");
  clause.arguments[1].type = {Kind::kList, Kind::kText};

  EmitArgument& source = clause.arguments[2];
  source.type = {Kind::kObject};
  source.written_out = true;
  source.parts = {{"source", {clause.where.source, 4, 10}, {Kind::kText}},
                  {"type", {clause.where.source, 4, 20}, {Kind::kText}, Value::ofText("locaton")}};
  CHECK(rig.loadError(clause).starts_with("rule.sql:4:20: sourceList.type: unknown source"));
  source.parts.pop_back();
  CHECK(rig.loadError(clause) == "rule.sql:4:1: sourceList: a source needs 'type'");
}

TEST_CASE("an invalid event keeps its good parts") {
  auto arguments =
      Rig::argumentsOf(R"({"action":"ADD","epcList":["oops","E280"],"bizStep":"packing"})");
  arguments.push_back({"gs1:weight", Value::ofReal(NAN)});
  const Message message = Rig().build("ObjectEvent", arguments);
  CHECK(message.fault.starts_with("epcList[1]: 'oops' is not an EPC"));
  CHECK(message.body.ends_with(R"("epcList":["urn:epc:raw:16.xE280"],"bizStep":"packing"})"));
}

Value randomValue(Random& random, int depth) {
  static const std::vector<std::string> names = {
      "id",           "type",  "source", "epcClass",        "quantity", "uom", "set",
      "sensorReport", "value", "gs1:a",  "declarationTime", "\"",       ""};
  static const std::vector<std::string> texts = {"",
                                                 "ADD",
                                                 "DELETE",
                                                 "E280",
                                                 "yard",
                                                 "a:b",
                                                 "location",
                                                 "Count",
                                                 "KGM",
                                                 "\xFF\"",
                                                 kCaseUrn,
                                                 "urn:epc:idpat:sgtin:*.*.*",
                                                 "urn:epc:class:lgtin:",
                                                 "2026-03-02T08:00:00Z"};
  switch (random.below(depth == 0 ? 6 : 9)) {
    case 0:
      return {};
    case 1:
      return Value::ofReal(random.between(-1, 3));
    case 2:
      return Value::ofTime(random.chance(0.5) ? kNever : test::at(1));
    case 3:
      return Value::ofEpc(Epc::parse(kPalletUrn));
    case 4:
    case 5:
      return Value::ofText(texts[random.below(texts.size())]);
    case 6:
      return Value::ofList({randomValue(random, depth - 1), randomValue(random, depth - 1)});
    default:
      break;
  }
  std::vector<Member> members(random.below(4));
  for (Member& member : members)
    member = {names[random.below(names.size())], randomValue(random, depth - 1)};
  return Value::ofObject(std::move(members));
}

TEST_CASE("whatever the arguments, an event is JSON and nothing is thrown") {
  const Rig rig;
  Random random(7);
  for (int round = 0; round < 300; ++round) {
    std::vector<Member> arguments;
    for (const char* name : {"action", "eventTime", "parentID", "childEPCs", "childQuantityList",
                             "readPoint", "sourceList", "persistentDisposition",
                             "sensorElementList", "errorDeclaration", "gs1:b"}) {
      arguments.push_back({name, randomValue(random, 3)});
    }
    const Message message = rig.build("AggregationEvent", arguments);
    CAPTURE(message.body);
    CHECK(Json::accept(message.body));
  }
}

}  // namespace
}  // namespace edge::epcis
