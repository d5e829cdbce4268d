#include "transport/delivery.h"

#include "store/writer.h"
#include "tests/support/support.h"
#include "transport/mqtt/topics.h"

namespace edge::transport {
namespace {

struct DeliverySite {
  Delivery from(const std::string& site) {
    return {Setting::parse(site)["uplinks"], {"dock", counters}};
  }

  std::string errorFor(const std::string& site) {
    return test::errorOf([&] { from(site); });
  }

  test::TempFolder folder;
  std::filesystem::path data_dir = folder.path() / "state";
  Counters counters;
};

TEST_CASE_FIXTURE(DeliverySite, "reading the uplinks touches nothing") {
  CHECK_FALSE(from("").hasUplinks());
  {
    const Delivery delivery =
        from("[uplinks.plant]\ntype = 'mqtt'\nurl = 'mqtts://b'\nca_file = 'absent.pem'");
    CHECK(delivery.hasUplinks());
    CHECK_FALSE(delivery.uplinkStates().at("plant").connected);
  }
  CHECK_FALSE(std::filesystem::exists(data_dir));
}

TEST_CASE_FIXTURE(DeliverySite, "a mistake in an uplink is told with its line") {
  CHECK(errorFor("[uplinks.plant]\ntype = 'mqt'") ==
        "site.toml:2:8: uplinks.plant.type: 'mqt' is unknown; did you mean 'mqtt'?");
  CHECK(errorFor("[uplinks.plant]\ntype = 'mqtt'\nusernam = 'u'") ==
        "site.toml:3:1: unknown key 'usernam' in [uplinks.plant]; did you mean 'username'?");
  CHECK(errorFor("[uplinks.plant]\ntype = 'mqtt'\npassword = 'secret'") ==
        "site.toml:3:12: uplinks.plant.password: does not belong in the site file; use "
        "password_file or password_env");
}

TEST_CASE_FIXTURE(DeliverySite, "a missing certificate stops the start, and names the uplink") {
  store::Store store({{data_dir}, "dock"}, counters);
  store::Writer writer(store, counters);
  Delivery delivery =
      from("[uplinks.plant]\ntype = 'mqtt'\nurl = 'mqtts://b'\nca_file = 'absent.pem'");
  const std::string error = test::errorOf([&] { delivery.start(writer); });
  CHECK(error.starts_with("uplink plant: "));
  CHECK(error.find("absent.pem") != std::string::npos);
}

TEST_CASE("each type of message has its topic") {
  const Topics topics("dock");
  CHECK(topics.of({1, Message::Type::kEpcis, "shipped"}).topic == "edge/dock/epcis/shipped");
  CHECK(topics.of({1, Message::Type::kAlert, "late"}).topic == "edge/dock/alert/late");
  CHECK(topics.of({1, Message::Type::kStream, ""}).topic == "edge/dock/stream/");
  CHECK(topics.overhead() == std::string_view("edge/dock/stream/").size());
}

TEST_CASE("the status gains its state") {
  const Topics topics("dock");
  CHECK(topics.status("up", R"({"version":"1"})").payload == R"({"state":"up","version":"1"})");
  CHECK(topics.status("up", "{ }").payload == R"({"state":"up"})");
  CHECK(topics.will().payload == R"({"state":"down"})");
  CHECK(topics.will().retained);
}

}  // namespace
}  // namespace edge::transport
