#include <algorithm>

#include "core/random.h"
#include "readers/lines/session.h"
#include "tests/readers/link/bench.h"

namespace edge::readers::lines {
namespace {

const std::string kCarton = "3074257BF7194E4000001A85";

struct Scanner : link::Bench {
  explicit Scanner(const std::string& keys = "")
      : options(Options::parse(Setting::parse("[dock]\n" + keys)["dock"])) {
    conversation = std::make_unique<Session>(options, reporter, now);
    hear({});
  }

  Options options;
};

TEST_CASE("a line may spell an EPC in any way, and end in any way") {
  Scanner scanner;
  for (const char* line : {
           "\xEF\xBB\xBF"
           "3074257BF7194E4000001A85\n",
           " 3074 257b f719 4e40 0000 1a85 \r\n\r\n",
           "\x02urn:epc:id:sgtin:0614141.812345.6789\x03",
           "https://id.gs1.org/01/80614141123458/21/6789\r",
           "(01)80614141123458(21)6789\n",
           "]d2018061414112345810LOT\x1D"
           "216789\n",
           "0180614141123458216789\n",
           "\x1D"
           "0180614141123458216789\n",
       }) {
    CAPTURE(line);
    scanner.reads.clear();
    scanner.hearText(line);
    REQUIRE(scanner.reads.size() == 1);
    CHECK(scanner.reads[0].epc == Epc::parse(kCarton));
    CHECK(scanner.reads[0].antenna == 1);
  }
  CHECK(scanner.dropped("bad_line") == 0);
}

TEST_CASE("bare digits are a GS1 code only if they can hardly be a tag, or if the site says so") {
  const std::string lines = "00106141412345678908\n000000000000000000000313\n0123456789ABCDEF\n";
  const Epc pallet = Epc::parse("urn:epc:id:sscc:0614141.1234567890");
  Scanner judging;
  judging.hearText(lines);
  REQUIRE(judging.reads.size() == 3);
  CHECK(judging.reads[0].epc == pallet);
  CHECK(judging.epcs()[1] == "000000000000000000000313");
  CHECK(judging.epcs()[2] == "0123456789ABCDEF");

  Scanner never("gs1 = false");
  never.hearText(lines);
  CHECK(never.epcs().at(0) == "00106141412345678908");

  Scanner always("gs1 = true");
  always.hearText("001061414123456789083712\n0180614141123458\n");
  REQUIRE(always.reads.size() == 1);
  CHECK(always.reads[0].epc == pallet);
  CHECK(always.dropped("bad_line") == 1);
}

TEST_CASE("a format picks a read's fields out of a line") {
  Scanner alien(
      "format = 'Tag:{epc}, Disc:{}, Count:{count}, Ant:{antenna},{}'\n"
      "first_antenna = 0\nignore = ['#', '(No Tags)']");
  alien.hearText(
      "#Reader\r\nTag:3074 257B F719 4E40 0000 1A85, Disc:2026/01/06 07:31:57.347, Last:2026/01/06 "
      "07:31:58.001, Count:7, Ant:0, Proto:2\r\n(No Tags)\r\n");
  REQUIRE(alien.epcs() == std::vector{kCarton});
  CHECK((alien.reads[0].antenna == 1 && alien.reads[0].count == 7));
  CHECK(alien.dropped("bad_line") == 0);

  Scanner simple("format = '{epc};{antenna};{rssi}'");
  simple.hearText("AAAA;2;-54,5\nBBBB ; 3 ; -60.25\nCCCC;4;\n");
  simple.hearText("AAAA;2\nAAAA;0;-50\nAAAA;1.5;-50\nAAAA;1;nan\nAAAA;1;-5e9\n;1;-50\n");
  REQUIRE(simple.epcs() == std::vector<std::string>{"AAAA", "BBBB", "CCCC"});
  CHECK(simple.reads[0].centi_dbm == -5450);
  CHECK(simple.reads[1].centi_dbm == -6025);
  CHECK_FALSE(simple.reads[2].centi_dbm);
  CHECK(simple.dropped("bad_line") == 6);
}

TEST_CASE("lines become events of a declared stream") {
  Scanner scale("stream = 'weighed'\nformat = '{state},{kg:number}kg,{item:epc}'");
  scale.hearText("S\xFF,+  12.50kg," + kCarton + "\nST,1,234kg,\n");
  const auto event = std::get<NamedEvent>(scale.others.back());
  CHECK(event.stream == "weighed");
  CHECK(event.fields == std::vector<Member>{{"state", Value::ofText("S\xFF")},
                                            {"kg", Value::ofReal(12.5)},
                                            {"item", Value::ofEpc(Epc::parse(kCarton))},
                                            {"reader", Value::ofText("dock")}});
}

TEST_CASE("a format that is malformed, or does not fit its stream, is refused") {
  Catalog catalog;
  catalog.add({"weighed", {{"kg", {Kind::kReal}}, {"note", {Kind::kText}}}});
  catalog.add({"scan", {{"code", {Kind::kEpc}, true}, {"reader", {Kind::kText}, true}}});
  const std::vector<std::pair<std::string, std::string>> cases{
      {"stream = 'scan'\nformat = '{CODE:epc}'", "no error"},
      {"stream = 'scan'\nformat = '{}'", "scan.code is NOT NULL; write {code:epc}"},
      {"stream = 'weighed'\nformat = '{{{KG:number}}} {note}'", "no error"},
      {"stream = 'weighed'\nformat = '{kg}'", "weighed.kg is REAL; write {kg:number}"},
      {"stream = 'weighed'\nformat = '{lb}'", "the stream weighed has no field 'lb'"},
      {"stream = 'read'\nformat = '{epc}'", "no rule file has CREATE STREAM read"},
      {"stream = 'weighed'\nformat = '{time}'", "every event has a 'time' of its own"},
      {"stream = 'weighed'", "needs a format"},
      {"format = '{epc'", "a { is not closed"},
      {"format = '{epc}{rssi}'", "two fields need some text between them"},
      {"format = '{epc},{epc}'", "is there twice"},
      {R"(format = "{epc}\r\n")", "leave the line break out"},
      {"format = '{epc},{ant}'", "a read has no field 'ant'"},
      {"format = '{rssi}'", "must have {epc}"},
  };
  for (const auto& each : cases) {
    const std::string error =
        test::errorOf([&] { Scanner(each.first).options.checkStream(catalog); });
    CAPTURE(error);
    CHECK(error.find(each.second) != std::string::npos);
  }
}

TEST_CASE("a line past the limit is refused before it ends, and no part of it is used") {
  Scanner scanner;
  scanner.hearText(std::string(LineSplitter::kLongestLine + 1, 'x'));
  CHECK(scanner.dropped("oversized_line") == 1);
  scanner.hearText(std::string(100'000, 'x'));
  scanner.hearText("AAAA\n" + kCarton + "\n");
  CHECK(scanner.epcs() == std::vector{kCarton});
  CHECK(scanner.dropped("oversized_line") == 1);
}

TEST_CASE("a line without a break counts only if a gap is said to end it") {
  Scanner strict;
  strict.hearText("3074257B");
  strict.wait(1h);
  strict.hangUp();
  CHECK(strict.reads.empty());
  CHECK(strict.dropped("bad_line") == 1);

  Scanner lenient("line_gap = '50ms'");
  lenient.hearText(kCarton.substr(0, 8));
  lenient.wait(49ms);
  lenient.hearText(kCarton.substr(8));
  lenient.wait(50ms);
  CHECK(lenient.epcs() == std::vector{kCarton});
}

TEST_CASE("a device is sent its commands, and noise does not keep it alive") {
  Scanner reader(
      "on_connect = 'hi;'\npoll = 't;'\ninterval = '1s'\ntimeout = '3s'\nignore = 'none'");
  reader.wait(2s);
  CHECK(reader.sentText() == "hi;t;t;t;");
  CHECK(reader.health() == "");
  reader.hearText("none\n");
  CHECK(reader.health() == "dock up");
  reader.wait(2s);
  reader.hearText("???\n");
  CHECK_FALSE(reader.conversation->failure());
  reader.wait(1s);
  CHECK(reader.conversation->failure() == "no usable line for 3s");
}

TEST_CASE("a randomly damaged line costs the next one nothing") {
  const std::vector<std::string> lines{kCarton + ",1,-50.5,E200", "(00)106141412345678908,2,,",
                                       "]C1018061414112345821A,1,+3,",
                                       "urn:epc:tag:sgtin-96:3.0614141.812345.6789,4,-1e1,00"};
  Random random(5);
  Scanner scanner("format = '{epc},{antenna},{rssi},{tid}'");
  for (int round = 0; round < 3000; ++round) {
    std::string line = lines[random.below(lines.size())];
    for (auto edits = 1 + random.below(3); edits > 0; --edits) {
      line.replace(random.below(line.size() + 1), random.below(3), random.below(3),
                   static_cast<char>(random.next()));
    }
    scanner.reads.clear();
    scanner.hearText(line);
    scanner.hearText("\nFACE,9,-1,\n");
    REQUIRE(!scanner.reads.empty());
    CHECK(scanner.epcs().back() == "FACE");
    CHECK(std::ranges::none_of(scanner.reads, [](const Read& read) { return read.epc.empty(); }));
  }
  CHECK(scanner.dropped("bad_line") > 1000);
}

}  // namespace
}  // namespace edge::readers::lines
