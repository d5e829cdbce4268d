#include "readers/simulator/recorder.h"

#include <nlohmann/json.hpp>

#include <array>

#include "core/recording/format.h"

namespace edge::readers::simulator {
namespace {

Json epcList(const std::vector<Epc>& epcs) {
  Json list = Json::array();
  for (const Epc& epc : epcs) list.push_back(epc.text());
  return list;
}

}  // namespace

std::string formatFact(const Fact& fact, const Layout& layout) {
  constexpr std::array kKindWords{"load", "stray", "stay"};
  Json line = Json::object();
  line["truth"] = kKindWords.at(indexOf(fact.kind));
  line["start"] = formatTime(fact.start);
  line["end"] = formatTime(fact.end);
  line[layout[fact.area].isZone() ? "zone" : "portal"] = layout[fact.area].name;
  if (fact.kind == Fact::Kind::kLoad) {
    line["direction"] = fact.direction.empty() ? Json() : Json(fact.direction);
  }
  line["situation"] = fact.situation;
  line["epcs"] = epcList(fact.epcs);
  line["unread"] = epcList(fact.unread);
  return dumpJson(line);
}

Recorded record(Simulation& simulation, bool with_contents, std::ostream& recording,
                std::ostream& truth) {
  const Catalog catalog;
  ReaderNames readers;
  for (const Station& station : simulation.layout().stations) readers.intern(station.name);
  const auto write = [&](const Observation& observation) {
    recording << recording::formatObservation(observation, readers, catalog) << '\n';
  };

  Recorded recorded;
  while (const Tick* tick = simulation.next()) {
    for (const Read& read : tick->reads) recording << recording::formatRead(read, readers) << '\n';
    for (const Input& input : tick->inputs) write(input);
    if (with_contents) {
      for (const TableChange& change : tick->contents) write(change);
    }
    for (const Fact& fact : tick->facts) {
      truth << formatFact(fact, simulation.layout()) << '\n';
      if (fact.kind == Fact::Kind::kLoad) ++recorded.loads;
    }
    recorded.reads += tick->reads.size();
    recorded.length = tick->time - Simulation::kStart;
    if (!recording || !truth) break;
  }
  return recorded;
}

}  // namespace edge::readers::simulator
