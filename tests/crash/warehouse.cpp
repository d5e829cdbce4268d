#include "tests/crash/warehouse.h"

#include <fmt/core.h>

#include <fstream>

#include "core/recording/parse.h"

namespace edge::crash {
namespace {

constexpr const char* kSiteText = R"(
agent = { id = "gw", rules = "rules.sql", forward = ["arrival", "departure"] }
zones.rack-a = { antennas = "dock:1", timeout = "3s", location = "urn:epc:id:sgln:0614141.00777.1" }
zones.rack-b = { antennas = "dock:2", timeout = "3s" }
)";

constexpr const char* kRulesText = R"(
CREATE STREAM ordered (id TEXT, kg REAL);
CREATE STREAM shipped (id TEXT);
CREATE STREAM packed (pallet EPC, item EPC, action TEXT);
CREATE STREAM bell (id TEXT);
CREATE TABLE customer (id TEXT PRIMARY KEY, name TEXT) HISTORY 30 SECONDS;
CREATE TABLE due (id TEXT PRIMARY KEY, kg REAL);

CREATE RULE rung AS SELECT id FROM bell EMIT Alert;

-- Windows
CREATE RULE total AS
  SELECT SUM(kg) AS kg, MAX(kg) AS most FROM ordered [RANGE 20 SECONDS] EMIT Alert;
CREATE RULE moves AS
  SELECT zone, COUNT(*) AS tags FROM arrival [RANGE 30 SECONDS SLIDE 15 SECONDS] GROUP BY zone
  EMIT Alert;
CREATE RULE stock AS
  SELECT zone, COUNT(*) AS tags FROM EVERY 25 SECONDS, presence GROUP BY zone EMIT Alert;

-- Joins
CREATE RULE matched AS
  SELECT o.id, o.kg FROM ordered o [RANGE 8 SECONDS]
  LEFT JOIN shipped s [RANGE 8 SECONDS] ON s.id = o.id EMIT Alert;
CREATE RULE billed AS
  SELECT s.id, c.name FROM shipped s DELAY 4 SECONDS JOIN customer c AS OF s.end ON c.id = s.id
  EMIT Alert;

-- Patterns and absence
CREATE RULE done AS
  SELECT o.id, o.kg FROM SEQ(ordered o, shipped s) BY id WITHIN 15 SECONDS EMIT Alert;
CREATE RULE warming AS
  SELECT r.sensor, FIRST(r.value) AS low, r.value AS high
  FROM SEQ(reading{3,} r) BY sensor WITHIN 1 MINUTES MATCH STRICT CONSUME
  WHERE r.value > PREVIOUS(r.value) EMIT Alert;
CREATE RULE late AS
  SELECT o.id FROM SEQ(ordered o, NOT shipped s) BY id WITHIN 10 SECONDS EMIT Alert;
CREATE RULE gone AS
  SELECT d.epc FROM SEQ(departure d, NOT arrival a) BY epc WITHIN 6 SECONDS EMIT Alert;

-- Alarms, one of them on another rule's rows
CREATE RULE hot AS
  SELECT sensor, value FROM sample GROUP BY sensor
  RAISE WHEN value > 6 FOR 3 SECONDS CLEAR WHEN value < 5 EMIT Alert;
CREATE RULE backlog AS
  SELECT COUNT(*) AS orders FROM late [RANGE 20 SECONDS] RAISE WHEN orders > 1 EMIT Alert;

-- Tables that rules write
CREATE RULE owe AS SELECT id, kg FROM ordered INSERT INTO due;
CREATE RULE settle AS
  SELECT s.id, d.kg FROM shipped s JOIN due d ON d.id = s.id
  EMIT Alert DELETE FROM due WHERE id = id;

-- Containment
CREATE RULE pack AS SELECT * FROM packed
  EMIT AggregationEvent (action = action, parentID = pallet, childEPCs = item);
CREATE RULE came AS
  SELECT a.epc, c.parent FROM arrival a LEFT JOIN contents c ON c.child = a.epc
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizStep = 'arriving')
  EMIT Alert WHEN parent IS NOT NULL;
)";

std::string caseNumber(std::size_t tag) {
  return fmt::format("3074257BF7194E40000000{:02X}", tag + 1);
}

}  // namespace

Site makeSite(const std::filesystem::path& folder) {
  std::ofstream(folder / "site.toml") << kSiteText;
  std::ofstream(folder / "rules.sql") << kRulesText;
  return Site::load(folder / "site.toml");
}

void Warehouse::play(Pipeline& pipeline) {
  if (random_.chance(0.2))
    antennas_.at(random_.below(kTags)) = static_cast<std::uint16_t>(random_.below(3));
  for (int half = 0; half < 2; ++half) {
    // Whole quarters of a second, so that inputs and deadlines often have the same time.
    wait(250ms * (1 + random_.below(3)));
    readTags(pipeline);
    if (random_.chance(0.5)) feed(pipeline, drawInput());
  }
  if (random_.chance(0.01)) {
    const Duration step = 1s * (static_cast<int>(random_.below(41)) - 20);
    pipeline.onObservation(ClockChange{now(pipeline), ClockChange::What::kStep, step});
    wait(step);
  }
}

void Warehouse::ringBell(Pipeline& pipeline) const {
  feed(pipeline, R"("stream":"bell","id":"last")");
}

void Warehouse::readTags(Pipeline& pipeline) {
  const ReaderId dock = pipeline.readers().intern("dock");
  std::vector<Read> reads;
  for (std::size_t tag = 0; tag < kTags; ++tag) {
    if (antennas_.at(tag) == 0) continue;
    reads.push_back({.time = now(pipeline),
                     .epc = Epc::parse(caseNumber(tag)),
                     .reader = dock,
                     .antenna = antennas_.at(tag),
                     .centi_dbm = -5500});
  }
  pipeline.onReads(reads);
  pipeline.onProgress(dock, now(pipeline));
}

std::string Warehouse::drawInput() {
  const char id = static_cast<char>('a' + random_.below(3));
  const std::uint32_t number = random_.below(100);
  switch (random_.below(10)) {
    case 0:
    case 1:
      return fmt::format(R"("stream":"ordered","id":"{}","kg":{}.1)", id, number);
    case 2:
    case 3:
      return fmt::format(R"("stream":"shipped","id":"{}")", id);
    case 4:
      return fmt::format(
          R"("stream":"packed","pallet":"3174257BF4499602D{}000000","item":"{}","action":"{}")",
          number % 2, caseNumber(random_.below(kTags)), number < 70 ? "ADD" : "DELETE");
    case 5:
      if (number < 25)
        return fmt::format(
            R"("stream":"table","name":"customer","op":"delete","where":{{"id":"{}"}})", id);
      return fmt::format(
          R"("stream":"table","name":"customer","op":"upsert","rows":[{{"id":"{}","name":"{}"}}])",
          id, number);
    case 6:
      return fmt::format(R"("stream":"health","source":"dock","state":"{}")",
                         number < 25 ? "down" : "up");
    default:
      temperature_ = std::clamp(temperature_ + random_.between(-1.5, 1.5), 3.0, 8.0);
      return fmt::format(R"("stream":"reading","sensor":"probe","value":{:.1f})", temperature_);
  }
}

void Warehouse::feed(Pipeline& pipeline, const std::string& members) const {
  const std::string text = fmt::format(R"({{"time":"{}",{}}})", formatTime(now(pipeline)), members);
  pipeline.onObservation(
      std::get<Observation>(recording::parseLine(text, pipeline.catalog(), pipeline.readers())));
}

}  // namespace edge::crash
