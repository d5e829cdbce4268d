#include "tests/crash/twin.h"

#include "edge-agent/journal/decoder.h"

namespace edge::crash {

Twin::Twin(const Site& site, std::vector<Place> places)
    : places_(std::move(places)),
      readers_(site.readers),
      calendar_(site.calendar),
      publisher_({site.agent_id, "twin"}, calendar_, *this, counters_),
      rules_(site, {places_, readers_, calendar_, publisher_, raised_, *this, counters_}, {}) {}

std::vector<Message> Twin::follow(std::string_view chunk) {
  journal::decode(chunk, rules_.catalog(), *this);
  return std::exchange(messages_, {});
}

void Twin::onEvent(const Event& event, const Catalog& /*catalog*/) {
  rules_.advanceTo(event.time);
  Event placed = event;
  placed.place = rules_.placeNamedIn(event);
  rules_.engine().push(placed);
}

void Twin::onTableChange(const TableChange& change) {
  rules_.advanceTo(change.time);
  rules_.engine().apply(change);
}

void Twin::onImpaired(Time time, const Impaired& impaired) {
  rules_.advanceTo(time);
  rules_.setImpaired(impaired);
}

void Twin::onCalendar(Time time, const Calendar& calendar) {
  rules_.advanceTo(time);
  calendar_ = calendar;
}

std::string stateOf(const rules::Engine& engine) {
  ArchiveWriter out;
  engine.save(out);
  return out.take();
}

}  // namespace edge::crash
