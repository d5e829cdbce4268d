#include "cleaning/state/recalled.h"

#include <algorithm>

#include "core/archive.h"
#include "core/catalog.h"

namespace edge::cleaning {
namespace {

/// Takes an event's fields one after another, in the order that core/catalog.cpp lists them.
class FieldCursor {
 public:
  FieldCursor(const Event& event, PlaceNames& names) : rest_(event.fields), names_(names) {}

  Epc epc() { return needed(Kind::kEpc).epc(); }
  PlaceId zone() { return names_.idOf(PlaceNames::Kind::kZone, needed(Kind::kText).text()); }
  PlaceId portal() { return names_.idOf(PlaceNames::Kind::kPortal, needed(Kind::kText).text()); }
  /// kNowhere for NULL.
  PlaceId otherZone() {
    const std::string name = text();
    return name.empty() ? PlaceId::kNowhere : names_.idOf(PlaceNames::Kind::kZone, name);
  }
  bool truth() { return next().boolean(); }
  std::string text() {
    const Value& value = next();
    return value.kind() == Kind::kText ? std::string(value.text()) : "";
  }
  std::optional<double> real() {
    const Value& value = next();
    return value.kind() == Kind::kReal ? std::optional(value.real()) : std::nullopt;
  }
  Direction direction() {
    const std::string way = text();
    if (way.empty()) return Direction::kNone;
    return way == "in" ? Direction::kIn : Direction::kOut;
  }
  std::vector<Epc> epcs() {
    std::vector<Epc> epcs;
    for (const Value& item : needed(Kind::kList).list()) {
      if (item.kind() != Kind::kEpc) ArchiveReader::failAsDamaged();
      epcs.push_back(item.epc());
    }
    return epcs;
  }
  void skip() { next(); }

 private:
  const Value& next() {
    if (rest_.empty()) ArchiveReader::failAsDamaged();
    return std::exchange(rest_, rest_.subspan(1)).front();
  }
  const Value& needed(Kind kind) {
    const Value& value = next();
    if (value.kind() != kind) ArchiveReader::failAsDamaged();
    return value;
  }

  std::span<const Value> rest_;
  PlaceNames& names_;
};

Load loadIn(const Event& event, FieldCursor& field) {
  Load load{field.text(), field.portal(), field.direction(), field.epcs(), field.epcs()};
  field.skip();
  load.confidence = field.real().value_or(1);
  load.start = event.start;
  load.end = event.end;
  load.partial = field.truth();
  load.uncertain = event.uncertain;
  return load;
}

RecalledSample sampleIn(const Event& event, FieldCursor& field) {
  RecalledSample recalled{field.text(), {event.end}};
  field.skip();
  recalled.sample.value = field.real();
  field.skip();
  const auto quality = std::ranges::find(kQualityNames, field.text()) - kQualityNames.begin();
  if (quality == std::ssize(kQualityNames)) ArchiveReader::failAsDamaged();
  recalled.sample.quality = static_cast<Quality>(quality);
  field.skip();
  recalled.sample.raw = field.real();
  return recalled;
}

}  // namespace

Recalled findingBehind(const Event& event, PlaceNames& names) {
  // The items of a braced list are evaluated from left to right.
  FieldCursor field(event, names);
  if (event.stream == stream::kArrival) {
    return Arrival{field.epc(), field.zone(),  field.otherZone(),
                   event.end,   field.truth(), event.uncertain};
  }
  if (event.stream == stream::kDeparture) {
    return Departure{field.epc(), field.zone(),    field.otherZone(), event.start,
                     event.end,   event.uncertain, field.truth()};
  }
  if (event.stream == stream::kPass) {
    return Pass{field.epc(),  field.portal(),           field.direction(),
                field.text(), field.real().value_or(1), event.start,
                event.end,    event.uncertain,          field.truth()};
  }
  if (event.stream == stream::kSighting) {
    return RecalledSighting{field.epc(), field.portal(), event.start};
  }
  if (event.stream == stream::kLoad) return loadIn(event, field);
  if (event.stream == stream::kSample) return sampleIn(event, field);
  return {};
}

}  // namespace edge::cleaning
