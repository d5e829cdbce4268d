#include <algorithm>
#include <fstream>

#include "store/writer.h"
#include "tests/support/eventually.h"
#include "tests/support/support.h"
#include "transport/delivery.h"

namespace edge::transport {
namespace {

/// File uplinks, each writing to the folder of its name, and alerts with a number.
struct ReloadedSite {
  static std::string uplink(const std::string& name, const std::string& keys = "") {
    return "[uplinks." + name + "]\ntype = 'file'\nfolder = '" + name + "'\n" + keys + "\n";
  }

  Setting table(const std::string& text) const {
    return Setting::parse(text, folder.path() / "site.toml")["uplinks"];
  }

  void reload(const std::string& text) { delivery.switchTo(delivery.plan(table(text), known)); }

  /// Returns once the store has let go of it, so that every uplink is past it.
  void deliver(char digit, const std::string& rule = "red") {
    writer.submit({.messages = {{.name = rule, .body = std::string(R"({"n":)") + digit + "}"}}});
    ++submitted;
    REQUIRE(test::eventually([&] { return writer.extent().removed == submitted; }));
  }

  std::string digitsIn(const std::string& name) const {
    std::string digits;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path() / name)) {
      std::ifstream file(entry.path());
      for (std::string line; std::getline(file, line);) digits += line.at(line.size() - 2);
    }
    std::ranges::sort(digits);
    return digits;
  }

  test::TempFolder folder;
  Counters counters;
  std::vector<std::string> known{"red", "blue"};
  std::int64_t submitted = 0;
  store::Store store{
      {{folder.path()}, "dock", std::vector<std::string>{"kept", "changed", "removed"}}, counters};
  store::Writer writer{store, counters};
  Delivery delivery{table(uplink("kept") + uplink("changed") + uplink("removed")),
                    {.agent_id = "dock", .counters = counters}};
};

TEST_CASE_FIXTURE(ReloadedSite, "a reload keeps, changes, removes and adds uplinks") {
  delivery.start(writer);
  deliver('1');
  reload(uplink("added") + uplink("changed", "rules = 'blue'") + uplink("kept", "# the same"));
  deliver('2');
  deliver('3', "blue");
  CHECK(digitsIn("kept") == "123");
  CHECK(digitsIn("changed") == "13");
  CHECK(digitsIn("removed") == "1");
  CHECK(digitsIn("added") == "23");
  CHECK(counters["uplink.kept.connections"].total() == 1);
  CHECK(counters["uplink.changed.connections"].total() == 2);
  CHECK(delivery.uplinkStates().size() == 3);
  CHECK(delivery.uplinkStates().at("changed").delivered == 2);
}

TEST_CASE_FIXTURE(ReloadedSite, "a reload that is refused or abandoned changes nothing") {
  delivery.start(writer);
  folder.write("taken", "");
  const auto errorFor = [&](const std::string& text) {
    return test::errorOf([&] { reload(text); });
  };
  CHECK(errorFor(uplink("fine") + uplink("taken")).ends_with("is not a folder"));
  CHECK(errorFor(uplink("kept", "rules = 'rad'")).ends_with("did you mean 'red'?"));
  CHECK(errorFor(uplink("kept", "rules = []")).ends_with("leave it out to send all"));
  delivery.plan(table(uplink("fine")), known);
  deliver('1');
  CHECK(digitsIn("removed") == "1");
  CHECK(counters["uplink.kept.connections"].total() == 1);
  CHECK_FALSE(std::filesystem::exists(folder.path() / "fine"));
}

}  // namespace
}  // namespace edge::transport
