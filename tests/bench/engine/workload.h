#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/time.h"
#include "core/value.h"

namespace edge::bench {

/// An EPC as a hand-written program would hold it.
struct Tag {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  bool operator==(const Tag&) const = default;
};

/// An event as a hand-written program would hold it.
struct Seen {
  Time time;
  Tag tag;
  float rssi = 0;
  /// 3 stands for 'z3'.
  std::uint8_t zone = 0;
};

/// Events of `seen (epc EPC, zone TEXT, rssi REAL)`, in the engine's form and in the loops'.
struct Workload {
  static constexpr std::size_t kFields = 3;
  static constexpr std::size_t kMostWatched = 1000;

  std::vector<Time> times;
  /// kFields for each event.
  std::vector<Value> fields;
  std::vector<Seen> plain;
  /// The tags that have a filter rule each.
  std::vector<Epc> watched;
  /// Every window is so many times its usual length.
  int stretch = 1;
};

Tag tagOf(const Epc& epc);

/// Ten events a millisecond, with tags, zones and signal strengths drawn evenly.
Workload uniformWorkload(std::size_t events, std::uint32_t tags);

/// The reads of a simulated warehouse, where a tag is read many times in a row and then not at
/// all. An antenna's number is its zone.
Workload simulatedWorkload(std::size_t events);

}  // namespace edge::bench
