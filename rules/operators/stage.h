#pragma once

#include "core/emit.h"
#include "rules/expression/predicate.h"
#include "rules/state/saved.h"

namespace edge::rules {

/// Anything that a rule is built of. Parts refer to each other, so none moves.
class Part {
 public:
  Part() = default;
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  virtual ~Part() = default;

  /// Between events, all that it keeps from one to the next.
  virtual void save(StateWriter& /*out*/) const {}
  /// Replaces that with what the same part of the same rule saved.
  virtual void restore(StateReader& /*in*/) {}
};

/// Takes a row that is still spread over the slots of a frame.
class Stage : public Part {
 public:
  virtual void onRow(Frame& frame) = 0;
};

/// A rule's finished row. It lasts only for the call.
struct Result {
  /// With the columns that only actions see.
  Event row;
  std::span<const Value> key;
  Match::State state = Match::State::kEvent;
};

class ResultSink : public Part {
 public:
  virtual void onResult(const Result& result) = 0;
};

/// Where the events of one stream enter a rule.
class Inlet : public Part, public EventSink {};

/// Makes each event a row.
class Scan final : public Inlet {
 public:
  Scan(Slot slot, Frame& frame, Stage& next) : frame_(frame), next_(next), slot_(slot) {}

  void onEvent(const Event& event) override {
    frame_.rows[slot_] = &event;
    frame_.origin = Origin::of(event);
    next_.onRow(frame_);
  }

 private:
  Frame& frame_;
  Stage& next_;
  Slot slot_;
};

class Filter final : public Stage {
 public:
  Filter(const Expressions& terms, Stage& next) : predicate_(terms), next_(next) {}

  void onRow(Frame& frame) override {
    if (predicate_.holds(frame)) next_.onRow(frame);
  }

 private:
  Predicate predicate_;
  Stage& next_;
};

/// Sends a row through joins, and then tells the stage behind them that this was all.
template <typename Gatherer>
class WholeEvent final : public Stage {
 public:
  WholeEvent(Stage& joins, Gatherer& gatherer) : joins_(joins), gatherer_(gatherer) {}

  void onRow(Frame& frame) override {
    joins_.onRow(frame);
    gatherer_.endEvent(frame);
  }

 private:
  Stage& joins_;
  Gatherer& gatherer_;
};

}  // namespace edge::rules
