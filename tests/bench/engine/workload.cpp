#include "tests/bench/engine/workload.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/random.h"
#include "readers/simulator/simulation.h"

namespace edge::bench {
namespace {

constexpr std::uint32_t kZones = 8;

Workload withRoomFor(std::size_t events) {
  Workload workload;
  workload.times.reserve(events);
  workload.fields.reserve(events * Workload::kFields);
  workload.plain.reserve(events);
  return workload;
}

void append(Workload& workload, Time time, const Epc& epc, std::uint64_t zone, double rssi) {
  workload.times.push_back(time);
  workload.fields.push_back(Value::ofEpc(epc));
  workload.fields.push_back(Value::ofText("z" + std::to_string(zone)));
  workload.fields.push_back(Value::ofReal(rssi));
  workload.plain.push_back(
      {time, tagOf(epc), static_cast<float>(rssi), static_cast<std::uint8_t>(zone)});
}

}  // namespace

Tag tagOf(const Epc& epc) {
  Tag tag;
  for (const std::uint8_t byte : epc.bytes()) {
    tag = {tag.high << 8 | tag.low >> 56, tag.low << 8 | byte};
  }
  return tag;
}

Workload uniformWorkload(std::size_t events, std::uint32_t tags) {
  std::vector<Epc> epcs;
  epcs.reserve(tags);
  for (std::uint32_t serial = 0; serial < tags; ++serial) {
    epcs.push_back(Epc::parse(fmt::format("3034257BF7194E40{:08X}", serial)));
  }
  Workload workload = withRoomFor(events);
  workload.watched.assign(epcs.begin(), epcs.begin() + Workload::kMostWatched);
  Random random(42);
  // One bit fewer, so that Java's signed numbers give the same draws.
  const auto draw = [&](std::uint64_t limit) { return (random.next() >> 1) % limit; };
  for (std::size_t index = 0; index < events; ++index) {
    const Epc& epc = epcs[draw(tags)];
    const std::uint64_t zone = draw(kZones);
    const double rssi = -80 + static_cast<double>(draw(500)) / 10;
    append(workload, Time(1ms * static_cast<std::int64_t>(index / 10)), epc, zone, rssi);
  }
  return workload;
}

Workload simulatedWorkload(std::size_t events) {
  Workload workload = withRoomFor(events);
  readers::simulator::Simulation simulation({});
  Time latest = kLongAgo;
  while (const auto* tick = simulation.next()) {
    for (const Read& read : tick->reads) {
      if (workload.times.size() == events) return workload;
      latest = std::max(latest, read.time);
      append(workload, latest, read.epc, read.antenna % kZones, read.centi_dbm.value_or(0) / 100.0);
      std::vector<Epc>& watched = workload.watched;
      if (watched.size() < Workload::kMostWatched &&
          std::ranges::find(watched, read.epc) == watched.end()) {
        watched.push_back(read.epc);
      }
    }
  }
  return workload;
}

}  // namespace edge::bench
