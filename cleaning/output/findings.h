#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "core/epc/epc.h"
#include "core/ids.h"
#include "core/time.h"

/// What zones and portals conclude, before it is put in order and turned into events.
namespace edge::cleaning {

enum class Direction : std::uint8_t { kNone, kIn, kOut };

struct Arrival {
  Epc epc;
  PlaceId zone{};
  PlaceId previous = PlaceId::kNowhere;
  Time end;
  bool inferred = false;
  bool uncertain = false;
};

struct Departure {
  Epc epc;
  PlaceId zone{};
  PlaceId next = PlaceId::kNowhere;
  /// The tag's stay.
  Time start;
  Time end;
  bool uncertain = false;
  bool inferred = false;
};

struct Pass {
  Epc epc;
  PlaceId portal{};
  Direction direction = Direction::kNone;
  std::string load_id;
  double confidence = 0;
  /// When the tag came into view, and when it crossed.
  Time start;
  Time end;
  bool uncertain = false;
  bool inferred = false;
};

/// One step of a tag's way through the site. It happened at its `end`.
using Movement = std::variant<Arrival, Departure, Pass>;

inline Time happenedAt(const Movement& movement) {
  return std::visit([](const auto& step) { return step.end; }, movement);
}

inline const Epc& tagOf(const Movement& movement) {
  return std::visit([](const auto& step) -> const Epc& { return step.epc; }, movement);
}

struct Load {
  std::string id;
  PlaceId portal{};
  Direction direction = Direction::kNone;
  std::vector<Epc> epcs;
  std::vector<Epc> inferred_epcs;
  double confidence = 0;
  Time start;
  Time end;
  bool partial = false;
  bool uncertain = false;
};

class MovementSink {
 public:
  virtual ~MovementSink() = default;
  virtual void onMovement(Movement movement) = 0;
};

}  // namespace edge::cleaning
