#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/calendar.h"
#include "core/emit.h"
#include "core/message.h"
#include "core/place.h"
#include "core/settings.h"

namespace edge::epcis {

/// True for ObjectEvent and the other four types, in any case.
bool isEventType(std::string_view target);

/// The five types, as EPCIS spells them.
std::span<const std::string_view> eventTypes();

/// Makes the EPCIS events of one EMIT clause.
class EventBuilder {
 public:
  virtual ~EventBuilder() = default;

  /// An event that is not valid comes back with Message::fault set. Does not throw.
  virtual Message build(const Match& match, std::string_view event_id) const = 0;
};

/// How a site writes EPCIS: the `[epcis]` table of its site file.
class Profile {
 public:
  /// `table` may be absent. `places` and `calendar` outlive this and its builders. Throws Error.
  Profile(const Setting& table, std::span<const Place> places, const Calendar& calendar);
  ~Profile();

  /// Checks all that is known of a clause before it runs. Throws Error, pointing at the fault.
  std::unique_ptr<EventBuilder> prepare(const EmitClause& clause) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace edge::epcis
