#include "transport/epcis/vocabulary.h"

#include <fstream>
#include <iterator>
#include <set>

#include "tests/support/support.h"

namespace edge::epcis {
namespace {

TEST_CASE("the vocabulary is GS1's, word for word") {
  const auto folder = test::externalData("data/epcis/cbv");
  if (!folder) return;
  const std::pair<const char*, const Vocabulary*> lists[] = {
      {"bizstep.txt", &kBizSteps},
      {"biztransaction-type.txt", &kTransactionTypes},
      {"component.txt", &kComponents},
      {"disposition.txt", &kDispositions},
      {"error-reason.txt", &kErrorReasons},
      {"measurement-type.txt", &kMeasurements},
      {"sensor-alert-type.txt", &kSensorAlerts},
      {"source-dest-type.txt", &kPartyTypes}};
  for (const auto& [name, vocabulary] : lists) {
    std::ifstream file(*folder / name);
    const std::set<std::string> published{std::istream_iterator<std::string>(file), {}};
    CHECK(std::set<std::string>(vocabulary->words.begin(), vocabulary->words.end()) == published);
  }
}

TEST_CASE("a standard word is written bare, and a URI of the user's own is kept") {
  for (const char* text : {"receiving", "RECEIVING", "urn:epcglobal:cbv:bizstep:receiving",
                           "cbv:BizStep-receiving", "https://ref.gs1.org/cbv/BizStep-receiving"}) {
    CHECK(kBizSteps.spell(text) == "receiving");
  }
  CHECK(kMeasurements.spell("https://gs1.org/voc/Temperature") == "Temperature");
  CHECK(kBizSteps.spell("https://acme.example/washing") == "https://acme.example/washing");
}

}  // namespace
}  // namespace edge::epcis
