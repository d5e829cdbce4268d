#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/calendar.h"
#include "core/emit.h"
#include "core/message.h"
#include "core/place.h"
#include "core/settings.h"

namespace edge::epcis {

struct Dialect;

/// True for ObjectEvent and the other four types, in any case.
bool isEventType(std::string_view target);

/// The five types, as EPCIS spells them.
std::span<const std::string_view> eventTypes();

/// What an AggregationEvent says is packed in what.
struct Packing {
  enum class Action { kAdd, kObserve, kDelete };

  Action action = Action::kObserve;
  Epc parent;
  /// Without repeats. With kDelete, none means all that the parent holds.
  std::vector<Epc> children;
};

/// Makes the EPCIS events of one EMIT clause.
class EventBuilder {
 public:
  virtual ~EventBuilder() = default;

  /// An event that is not valid comes back with Message::fault set. Does not throw.
  virtual Message build(const Match& match, std::string_view event_id) const = 0;

  /// Nothing for other types of event, an invalid one, an error declaration, one whose parent is no
  /// EPC, and one that has only quantities. Does not throw.
  virtual std::optional<Packing> packingOf(const Match& match) const = 0;
};

/// How a site writes EPCIS: the `[epcis]` table of its site file.
class Profile {
 public:
  /// `table` may be absent. `calendar` outlives this and its builders. Throws Error.
  Profile(const Setting& table, std::span<const Place> places, const Calendar& calendar);

  /// Checks all that is known of a clause before it runs. Throws Error, pointing at the fault.
  std::unique_ptr<EventBuilder> prepare(const EmitClause& clause) const;

 private:
  std::shared_ptr<const Dialect> dialect_;
};

}  // namespace edge::epcis
