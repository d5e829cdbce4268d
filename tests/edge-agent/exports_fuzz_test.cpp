#include <array>

#include "edge-agent/exports/export.h"
#include "edge-agent/tables/csv_table.h"
#include "tests/support/damage.h"
#include "tests/support/support.h"

namespace edge::exports {
namespace {

constexpr std::array<std::string_view, 20> kCsvScraps{
    ",", ";", "\t", "\"", "\n", "\r",   "//", "-", ":",    ".",
    "/", " ", "E+", "PM", "b'", "\xFF", "(",  "0", "time", "99999999999999999999"};

TEST_CASE("damaged CSV gives events or a fault with its place, and never anything else") {
  const std::array<std::string, 4> samples{
      "// 2/3/26\n// Timestamp, EPC, TID, Antenna, RSSI, Frequency, Hostname\n"
      "2026-03-02T09:15:01.25+01:00;E2801160;E200;1;-54,5;918,75;192.0.2.1\n",
      "Date,Time,Tag,PC,Phase\n3/13/2026,9:15:01 AM,b'e2801160',3000,12.5\n"
      "3/2/2026,9:15:02 PM,\"E2 80\",,\n",
      "time\tsensor\tvalue\n1772439301.25\tprobe\t1.234\n2.3.26 08:15\tprobe\t-1 234,5\n",
      "time,port,state\n1772439301250,1,yes\n"};
  const Site site{.settings = Setting::parse(""), .calendar = *Calendar::inZone("UTC")};
  const Catalog catalog;
  const tables::CsvTable table{"x.csv", {"t", {{"time", {Kind::kTime}}, {"value", {Kind::kReal}}}}};
  const auto check_place = [](std::string_view fault) { CHECK(fault.starts_with("x.csv:")); };
  Random random(5);
  int events = 0;
  int refusals = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const std::string text =
        test::damaged(samples[random.below(samples.size())], kCsvScraps, random);
    CAPTURE(text);
    ReaderNames readers;
    readers.intern("dock");
    Options options;
    if (trial % 5 == 0) options = {.columns = {"time=1", "epc=2"}, .start = "2026-03-02"};
    const Context context{options, site, catalog, readers, 1, check_place, check_place};
    const std::string refusal = test::errorOf([&] {
      readExport("x.csv", text, context, [&](const recording::Line& event, int line) {
        CHECK(parseTime(formatTime(recording::timeOf(event))) == recording::timeOf(event));
        CHECK(line >= 1);
        ++events;
      });
    });
    refusals += refusal == "no error" ? 0 : 1;
    for (const std::string& fault : {refusal, test::errorOf([&] { table.parse(text); })}) {
      if (fault != "no error") check_place(fault);
    }
  }
  CHECK(events > 100);
  CHECK(refusals > 100);
}

}  // namespace
}  // namespace edge::exports
