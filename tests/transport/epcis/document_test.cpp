#include "transport/epcis/document.h"

#include "tests/transport/epcis/rig.h"

namespace edge::epcis {
namespace {

TEST_CASE("a document holds its events in order, and declares their namespaces") {
  const Rig rig("epcis.namespaces.acme = 'https://acme.example/'");
  const std::vector<Message> events = {rig.build("ObjectEvent", observing(R"("acme:n":1)")),
                                       rig.build("ObjectEvent", observing(R"("acme:n":2)"))};
  const Json document = Json::parse(makeDocument(events, test::at(9)));
  CHECK(document["@context"][1].dump() == R"({"acme":"https://acme.example/"})");
  CHECK(document["creationDate"] == "2026-03-02T08:00:09.000Z");
  CHECK(document["epcisBody"]["eventList"].dump() ==
        "[" + events[0].body + "," + events[1].body + "]");
}

}  // namespace
}  // namespace edge::epcis
