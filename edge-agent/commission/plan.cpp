#include "edge-agent/commission/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "edge-agent/pipeline/outputs.h"

namespace edge::commission {
namespace {

using cleaning::Direction;

template <typename Item, typename Wanted>
bool isAmong(const std::vector<Item>& items, const Wanted& wanted) {
  return std::find(items.begin(), items.end(), wanted) != items.end();
}

/// Takes the safe states from the agent's own Outputs, so that the two cannot disagree.
std::vector<Lamp> lampsOf(const Site& site, ReaderNames& readers) {
  struct Collector final : Results {
    void onMessage(Time /*time*/, Message /*message*/) override {}
    void onProblem(std::string_view /*line*/) override {}
    void onOutput(Time /*time*/, const OutputChange& change) override {
      lamps.push_back({std::string(change.name), change.port, change.state, change.level});
    }
    std::vector<Lamp> lamps;
  } collector;
  Counters counters;
  Outputs(site.settings["outputs"], readers, site.calendar, collector, counters).makeAllSafe({});
  std::ranges::sort(collector.lamps, {}, &Lamp::name);
  return collector.lamps;
}

std::vector<Bank> banksOf(const cleaning::Layout& layout) {
  std::vector<Bank> banks;
  for (std::size_t index = 0; index < layout.places().size(); ++index) {
    const auto place = static_cast<PlaceId>(index);
    const bool is_zone = layout.isZone(place);
    const bool has_sides = !is_zone && layout.portal(place).hasDirection();
    Bank inside{place, has_sides ? "inside" : "antennas"};
    Bank outside{place, "outside"};
    for (const Port antenna : layout.antennasOf(place)) {
      const cleaning::AntennaRole& role = layout.roleOf(antenna.reader, antenna.number);
      Bank& bank = has_sides && role.side == cleaning::Side::kOutside ? outside : inside;
      bank.listed.push_back(antenna);
      if (!is_zone || role.portal == PlaceId::kNowhere) bank.antennas.push_back(antenna);
    }
    banks.push_back(std::move(inside));
    if (has_sides) banks.push_back(std::move(outside));
  }
  return banks;
}

std::vector<ReaderId> readersOf(const std::vector<Port>& ports) {
  std::set<ReaderId> readers;
  for (const Port port : ports) readers.insert(port.reader);
  return {readers.begin(), readers.end()};
}

void addHolds(Plan& plan, PlaceId place) {
  for (std::size_t index = 0; index < plan.banks.size(); ++index) {
    const Bank& bank = plan.banks[index];
    if (bank.place != place) continue;
    const std::size_t count = bank.antennas.size();
    const std::string facing = bank.key == "antennas" ? "" : " that faces " + bank.key;
    for (std::size_t nth = 1; nth <= count; ++nth) {
      const char* which = count == 1 ? "the" : nth == 1 ? "any" : "another";
      plan.steps.push_back(
          {.kind = Step::Kind::kHold,
           .title = plan.nameOf(bank) +
                    (count == 1 ? " antenna" : fmt::format(" antenna {} of {}", nth, count)),
           .instruction = fmt::format("Hold the tag half a metre in front of {} antenna of {}{}.",
                                      which, plan.nameOf(place), facing),
           .readers = readersOf(bank.antennas),
           .place = place,
           .subject = index});
    }
  }
}

void addWalks(Plan& plan, PlaceId place) {
  const std::string& name = plan.nameOf(place);
  std::vector<Port> ports = plan.layout.antennasOf(place);
  if (ports.empty()) return;
  const cleaning::PortalSpec* portal =
      plan.layout.isZone(place) ? nullptr : &plan.layout.portal(place);
  if (portal != nullptr && portal->trigger) ports.push_back(*portal->trigger);
  const auto add = [&](Step::Kind kind, const char* what, Direction way, std::string preparation,
                       std::string instruction) {
    plan.steps.push_back({.kind = kind,
                          .title = fmt::format("{} {}", name, what),
                          .preparation = std::move(preparation),
                          .instruction = std::move(instruction),
                          .readers = readersOf(ports),
                          .place = place,
                          .way = way});
  };
  if (portal == nullptr || portal->close_after) {
    add(Step::Kind::kStay, "worst spot", Direction::kNone, "",
        fmt::format("Put the tag on goods in the worst spot of {}, and step back.", name));
  } else if (portal->hasDirection()) {
    add(Step::Kind::kWalk, "walk out", Direction::kOut,
        fmt::format("Take the tag 3 m inside {}.", name),
        fmt::format("Carry it out through the middle of {}, and stop 3 m outside.", name));
    add(Step::Kind::kWalk, "walk in", Direction::kIn, "",
        fmt::format("Carry it back in through {}, and stop 3 m inside.", name));
  } else {
    add(Step::Kind::kWalk, "walk", Direction::kNone,
        fmt::format("Take the tag 3 m before {}.", name),
        fmt::format("Send it through {} as goods would go, until it is 3 m beyond.", name));
  }
}

void checkScope(const Plan& plan, const Scope& scope) {
  const std::vector<std::string> parts{"antennas", "walks", "outputs"};
  for (const std::string& part : scope.skip) {
    if (isAmong(parts, part)) continue;
    throw Error(fmt::format("--skip takes antennas, walks or outputs, not {}", quote(part)));
  }
  std::vector<std::string> names;
  for (const Place& place : plan.layout.places()) names.push_back(place.name);
  for (const Lamp& lamp : plan.lamps) names.push_back(lamp.name);
  for (const std::string& name : scope.only) {
    if (isAmong(names, name)) continue;
    throw Error(fmt::format("there is no zone, portal or output {}{}", quote(name),
                            didYouMean(name, names)));
  }
}

}  // namespace

Plan::Plan(const Site& site, const Scope& scope)
    : settings(site.settings),
      readers(site.readers),
      layout(settings, readers),
      banks(banksOf(layout)),
      lamps(lampsOf(site, readers)) {
  checkScope(*this, scope);
  const auto wants = [&](const char* part, const std::string& name) {
    return !isAmong(scope.skip, part) && (scope.only.empty() || isAmong(scope.only, name));
  };
  // One place is finished before the next, to spare the walker's legs.
  for (std::size_t index = 0; index < layout.places().size(); ++index) {
    const auto place = static_cast<PlaceId>(index);
    if (wants("antennas", nameOf(place))) addHolds(*this, place);
    if (wants("walks", nameOf(place))) addWalks(*this, place);
  }
  for (std::size_t index = 0; index < lamps.size(); ++index) {
    if (!wants("outputs", lamps[index].name)) continue;
    steps.push_back({.kind = Step::Kind::kFlash,
                     .title = "output " + lamps[index].name,
                     .readers = {lamps[index].port.reader},
                     .subject = index});
  }
  if (steps.empty()) throw Error("there is no zone, portal or output to commission");
}

std::string Plan::nameOf(Port port) const {
  return fmt::format("{}:{}", readers[port.reader], port.number);
}

std::string Plan::nameOf(const Bank& bank) const {
  return nameOf(bank.place) + (bank.key == "antennas" ? "" : " " + bank.key);
}

std::string Plan::tableOf(PlaceId place) const {
  return fmt::format("[{}.{}]", layout.isZone(place) ? "zones" : "portals", nameOf(place));
}

const Bank* Plan::bankOf(Port antenna) const {
  const auto found = std::ranges::find_if(
      banks, [&](const Bank& bank) { return isAmong(bank.antennas, antenna); });
  return found == banks.end() ? nullptr : &*found;
}

bool Plan::serves(Port antenna, PlaceId place) const {
  const cleaning::AntennaRole& role = layout.roleOf(antenna.reader, antenna.number);
  return role.zone == place || role.portal == place;
}

std::vector<ReaderId> Plan::readersInUse() const {
  std::set<ReaderId> used;
  for (const Step& step : steps) used.insert(step.readers.begin(), step.readers.end());
  return {used.begin(), used.end()};
}

}  // namespace edge::commission
