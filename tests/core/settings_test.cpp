#include "core/settings.h"

#include "core/reader_names.h"
#include "core/source_file.h"
#include "tests/support/support.h"

namespace edge {
namespace {

using test::errorOf;

TEST_CASE("an unknown key is refused with its place and the nearest name") {
  const Setting dock = Setting::parse("[readers.dock]\n  adress = 'x'\n")["readers"]["dock"];
  CHECK(errorOf([&] { dock.allowOnly({"driver", "address"}); }) ==
        "site.toml:2:3: unknown key 'adress' in [readers.dock]; did you mean 'address'?");
  CHECK(errorOf([&] { dock["address"].text(); }) ==
        "site.toml:1:1: readers.dock.address: is missing; it must be text in quotes");
}

TEST_CASE("a value of the wrong type or size says what is wanted") {
  const Setting root = Setting::parse("session = 7\ntimeout = 5\nmode = 'fats'\n");
  CHECK(errorOf([&] { root["session"].integer(0, 3); }) ==
        "site.toml:1:11: session: must be a whole number from 0 to 3");
  CHECK(errorOf([&] {
          root["timeout"].duration(0s, 1h);
        }).starts_with("site.toml:2:11: timeout: must be a duration in quotes"));
  CHECK(errorOf([&] { root["mode"].choice({"fast", "dense"}); }) ==
        "site.toml:3:8: mode: 'fats' is unknown; did you mean 'fast'?");
  CHECK(root["timeout"].number(0, 9) == 5);
}

TEST_CASE("a syntax error has its line, and does not quote it") {
  try {
    Setting::parse("a = 1\npassword = 'secret\n");
    FAIL("no error");
  } catch (const Error& error) {
    CHECK(std::string(error.what()).starts_with("site.toml:2:"));
    CHECK(error.excerpt().empty());
  }
}

TEST_CASE("a port names a known reader, once readers are declared") {
  ReaderNames readers;
  CHECK(readers.port("dock:3") == Port{ReaderId{0}, 3});
  readers.closeToPorts();
  CHECK(errorOf([&] { readers.port("dokc:1"); }) ==
        "there is no reader 'dokc' under [readers]; did you mean 'dock'?");
  for (const char* bad : {"dock", "dock:", ":1", "dock:70000", "dock:1x"}) {
    CHECK(errorOf([&] { readers.port(bad); }).ends_with("such as 'dock:1'"));
  }
}

TEST_CASE("a size has a unit, in any usual spelling") {
  const auto size = [](const std::string& value) {
    return Setting::parse("s = " + value)["s"].size(1024, std::int64_t{8} << 30);
  };
  CHECK(size("'2048B'") == 2048);
  CHECK(size("'16mb'") == 16 << 20);
  CHECK(size("'1.5 MiB'") == 3 << 19);
  CHECK(size("'8GB'") == std::int64_t{8} << 30);
  for (const char* bad : {"4096", "'4096'", "'MB'", "'-1MB'", "'1,5MB'", "'1 2MB'", "'1M'"}) {
    CHECK(errorOf([&] { size(bad); }).find("a size in quotes") != std::string::npos);
  }
  CHECK(errorOf([&] { size("'9GB'"); }).find("from 1KB to 8GB") != std::string::npos);
}

TEST_CASE("an error puts its caret under the character, past tabs and accents") {
  const auto source = std::make_shared<const Source>(Source{"a.sql", "one\r\n\t\xC3\xA9 x\r\n"});
  const Error error({source, 2, 4}, "bad");
  CHECK(std::string(error.what()) == "a.sql:2:4: bad");
  CHECK(error.excerpt() == "  \t\xC3\xA9 x\n  \t  ^");
}

TEST_CASE("quoted text cannot break a line or run on") {
  CHECK(quote("a\nb") == "'a\\x0Ab'");
  CHECK(quote(std::string(1000, 'x')).size() < 100);
}

TEST_CASE("a source file loses its byte-order mark, and UTF-16 is named") {
  const test::TempFolder folder;
  CHECK(loadSource(folder.write("a", "\xEF\xBB\xBFtext"))->text == "text");
  CHECK(errorOf([&] { loadSource(folder.write("b", "\xFF\xFEt")); }).ends_with("save it as UTF-8"));
  CHECK(errorOf([&] { loadSource(folder.path() / "c"); }).ends_with("No such file or directory"));
}

}  // namespace
}  // namespace edge
