#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/emit.h"
#include "core/event.h"

namespace edge::rules::workers {

/// Events in one block of memory, which is used again.
class EventTape {
 public:
  std::size_t size() const { return entries_.size(); }
  std::size_t values() const { return values_.size(); }

  /// `more` are kept after its fields, for extraOf().
  void add(const Event& event, std::span<const Value> more = {}, std::span<const Value> most = {}) {
    entries_.push_back({event, values_.size(), event.fields.size()});
    for (const auto part : {event.fields, more, most}) {
      for (const Value& value : part) values_.push_back(value);
    }
  }

  Event operator[](std::size_t index) const {
    const Entry& entry = entries_[index];
    Event event = entry.event;
    event.fields = {values_.data() + entry.first_value, entry.fields};
    return event;
  }

  std::span<const Value> extraOf(std::size_t index) const {
    const std::size_t end = index + 1 < size() ? entries_[index + 1].first_value : values_.size();
    const std::size_t begin = entries_[index].first_value + entries_[index].fields;
    return {values_.data() + begin, end - begin};
  }

  void clear() {
    entries_.clear();
    values_.clear();
  }

 private:
  struct Entry {
    /// But for its fields, which may move.
    Event event;
    std::size_t first_value;
    std::size_t fields;
  };

  std::vector<Entry> entries_;
  std::vector<Value> values_;
};

/// All that one worker's rules would have told the outside during a batch, in their order, to be
/// told later in turn with the other workers'.
class Ledger final : public EventSink {
 public:
  /// Where an entry stands in the order of a single thread.
  struct Turn {
    /// Twice the number of the input for the timers before it, and one more for the input itself.
    std::size_t step = 0;
    Time time;
    /// That of the rule.
    StreamId stream{};

    auto operator<=>(const Turn&) const = default;
  };

  struct Audience {
    std::function<void(const Event& row)> on_row;
    std::function<void(std::string_view line)> on_problem;
  };

  /// `now` is the present of the worker's rules.
  void follow(const Time& now) { now_ = &now; }
  void setStep(std::size_t step) { step_ = step; }

  /// These three make an entry.
  void onEvent(const Event& row) override;
  void onMatch(Emitter& emitter, const Match& match);
  void onProblem(std::string_view line);

  /// Past this its worker waits for it to be told, which bounds its memory.
  bool isFull() const { return tape_.values() + tape_.size() > kMostValues; }

  bool isTold() const { return told_ == entries_.size(); }
  /// These two only while it is not.
  const Turn& nextTurn() const { return entries_[told_].turn; }
  void tellNext(const Audience& audience);

 private:
  static constexpr std::size_t kMostValues = std::size_t{1} << 17;

  enum class Kind : std::uint8_t { kRow, kMatch, kProblem };
  struct Entry {
    Turn turn;
    Kind kind = Kind::kRow;
    Match::State state = Match::State::kEvent;
    Emitter* emitter = nullptr;
    std::size_t arguments = 0;
  };

  const Time* now_ = nullptr;
  std::size_t step_ = 0;
  std::vector<Entry> entries_;
  /// One for each entry.
  EventTape tape_;
  std::size_t told_ = 0;
};

}  // namespace edge::rules::workers
