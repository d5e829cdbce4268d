#pragma once

#include <algorithm>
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

  static void archive(auto& self, auto& archive) {
    archive(self.epc, self.zone, self.previous, self.end, self.inferred, self.uncertain);
  }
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

  static void archive(auto& self, auto& archive) {
    archive(self.epc, self.zone, self.next, self.start, self.end, self.uncertain, self.inferred);
  }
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

  static void archive(auto& self, auto& archive) {
    archive(self.epc, self.portal, self.direction, self.load_id, self.confidence, self.start,
            self.end, self.uncertain, self.inferred);
  }
};

/// One step of a tag's way through the site. It happened at its `end`.
using Movement = std::variant<Arrival, Departure, Pass>;

inline Time happenedAt(const Movement& movement) {
  return std::visit([](const auto& step) { return step.end; }, movement);
}

inline const Epc& tagOf(const Movement& movement) {
  return std::visit([](const auto& step) -> const Epc& { return step.epc; }, movement);
}

inline PlaceId placeOf(const Movement& movement) {
  if (const auto* pass = std::get_if<Pass>(&movement)) return pass->portal;
  if (const auto* arrival = std::get_if<Arrival>(&movement)) return arrival->zone;
  return std::get<Departure>(movement).zone;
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

  /// The pass is yet to be added.
  static Load beginningWith(const Pass& pass) {
    return {pass.load_id, pass.portal, pass.direction, {}, {}, 1, pass.end, pass.end, false, true};
  }
  /// `of_whole` is the confidence in the whole of the group that the pass came with.
  void add(const Pass& pass, double of_whole) {
    (pass.inferred ? inferred_epcs : epcs).push_back(pass.epc);
    start = std::min(start, pass.end);
    end = std::max(end, pass.end);
    confidence = std::min(confidence, of_whole);
    uncertain = uncertain && pass.uncertain;
  }

  static void archive(auto& self, auto& archive) {
    archive(self.id, self.portal, self.direction, self.epcs, self.inferred_epcs, self.confidence,
            self.start, self.end, self.uncertain);
  }
};

class MovementSink {
 public:
  virtual ~MovementSink() = default;
  virtual void onMovement(Movement movement) = 0;
};

}  // namespace edge::cleaning
