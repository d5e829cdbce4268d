#include "tests/edge-agent/commission/walker.h"

#include <fmt/core.h>

#include "readers/simulator/interrogator.h"
#include "readers/simulator/site_file.h"
#include "tests/support/support.h"

namespace edge::test {
namespace {

namespace sim = readers::simulator;
using commission::Step;

Site siteOf(const sim::Layout& hall, const std::function<void(std::string&)>& edit) {
  std::vector<std::string> addresses;
  addresses.reserve(hall.stations.size());
  for (const sim::Station& station : hall.stations) addresses.push_back(station.name);
  std::string text = sim::siteFile(hall, addresses);
  edit(text);
  const TempFolder folder;
  return Site::load(folder.write("site.toml", text));
}

/// Where the tag goes in a step. `nth` counts the holds of one bank.
sim::Track trackOf(const Walker& walker, const Step& step, std::size_t nth) {
  const commission::Plan& plan = walker.plan;
  const auto area =
      std::ranges::find(walker.designed.areas, plan.nameOf(step.place), &sim::Area::name);
  sim::Vec spot = area->centre + sim::Vec{0, 0, 1.1};
  if (step.kind == Step::Kind::kWalk) {
    const sim::Vec half{0, step.way == cleaning::Direction::kIn ? -3.0 : 3.0, 0};
    return sim::Track(at(0), {spot + half, {0, -1, 0}})
        .wait(0.5)
        .drive({spot - half}, 1.2)
        .wait(0.5);
  }
  if (step.kind == Step::Kind::kHold) {
    const Port port = plan.banks[step.subject].antennas[nth];
    const auto station =
        std::ranges::find(walker.designed.stations, plan.readers[port.reader], &sim::Station::name);
    const sim::Antenna& antenna = station->antennas[port.number - 1U];
    spot = antenna.position + antenna.aim * 0.5;
  }
  return sim::Track(at(0), {spot}).wait(1);
}

commission::Outcome perform(const Walker& walker, const sim::Track& track, const sim::Tag& tag,
                            std::uint64_t seed) {
  sim::World world{walker.built};
  world.carriers.push_back({{.size = {0.4, 0.4, 0.01}, .tags = {tag}}, track});
  commission::Outcome outcome;
  const std::vector<sim::Station>& stations = world.layout.stations;
  for (std::size_t index = 0; index < stations.size(); ++index) {
    sim::Interrogator reader(static_cast<ReaderId>(index), stations[index], seed + index, at(0));
    for (Time now = at(0); now < track.end(); now += 20ms) {
      reader.advanceTo(now, world, outcome.reads, outcome.inputs);
    }
  }
  // The site file numbers the readers by name.
  const auto renumber = [&](auto& it) {
    it.reader = walker.plan.readers.find(stations[indexOf(it.reader)].name).value();
  };
  std::ranges::for_each(outcome.reads, renumber);
  std::ranges::for_each(outcome.inputs, renumber);
  std::ranges::stable_sort(outcome.reads, {}, &Read::time);
  std::ranges::stable_sort(outcome.inputs, {}, &Input::time);
  return outcome;
}

}  // namespace

Walker::Walker(sim::Layout hall, const commission::Scope& scope,
               const std::function<void(std::string&)>& edit)
    : designed(hall), built(std::move(hall)), site(siteOf(designed, edit)), plan(site, scope) {}

commission::Notes Walker::walk(std::uint64_t seed) const {
  commission::Notes notes{.tag = Epc::parse("3074257BF7194E4000001A85"), .finished = true};
  std::map<std::size_t, std::size_t> holds;
  for (const Step& step : plan.steps) {
    if (step.kind == Step::Kind::kFlash) {
      notes.outcomes.emplace_back(commission::Outcome());
      continue;
    }
    const std::size_t nth = step.kind == Step::Kind::kHold ? holds[step.subject]++ : 0;
    // Upright before the antennas on posts, and flat below those that look down.
    const bool lies_flat = plan.layout.isZone(step.place);
    const sim::Tag tag{
        .epc = notes.tag, .axis = lies_flat ? sim::Vec{1, 0, 0} : sim::Vec{0, 0, 1}, .loss_db = 4};
    notes.outcomes.emplace_back(perform(*this, trackOf(*this, step, nth), tag, seed * 100));
  }
  return notes;
}

std::string Walker::findings(const commission::Notes& notes) const {
  std::string text;
  for (const commission::Finding& it : commission::diagnose(plan, notes).findings) {
    const bool is_fault = it.severity == commission::Finding::Severity::kFault;
    text += fmt::format("{}: {} {}\n", is_fault ? "fault" : "warning", it.what, it.remedy);
  }
  return text;
}

}  // namespace edge::test
