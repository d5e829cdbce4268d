#include "transport/epcis/structure.h"

#include <algorithm>

#include "core/text.h"
#include "transport/epcis/constraints.h"

namespace edge::epcis {
namespace {
namespace table {

using enum Form;

constexpr Property one(std::string_view name, Form form) { return {name, form}; }
constexpr Property one(std::string_view name, const Vocabulary& words) {
  return {.name = name, .form = kWord, .words = &words};
}
constexpr Property one(std::string_view name, const Shape& shape) {
  return {.name = name, .form = kObject, .shape = &shape};
}

template <typename Content>
constexpr Property list(std::string_view name, const Content& content) {
  Property property = one(name, content);
  property.count = Property::Count::kList;
  return property;
}

constexpr Property required(Property property) {
  property.required = true;
  return property;
}

constexpr std::array kLocationProperties = {required(one("id", kPlace))};
constexpr Shape kLocation = {"a location", kLocationProperties, true, /*has_shorthand=*/true};

constexpr std::array kQuantityProperties = {required(one("epcClass", kClass)),
                                            one("quantity", kNumber), one("uom", kUnit)};
constexpr Shape kQuantity = {
    .name = "a quantity", .properties = kQuantityProperties, .check = checkQuantity};

constexpr std::array kTransactionProperties = {one("type", kTransactionTypes),
                                               required(one("bizTransaction", kUri))};
constexpr Shape kTransaction = {"a business transaction", kTransactionProperties};

constexpr std::array kSourceProperties = {required(one("type", kPartyTypes)),
                                          required(one("source", kPlace))};
constexpr Shape kSource = {"a source", kSourceProperties};

constexpr std::array kDestinationProperties = {required(one("type", kPartyTypes)),
                                               required(one("destination", kPlace))};
constexpr Shape kDestination = {"a destination", kDestinationProperties};

constexpr std::array kPersistentProperties = {list("set", kDispositions),
                                              list("unset", kDispositions)};
constexpr Shape kPersistent = {"persistentDisposition", kPersistentProperties};

constexpr std::array kErrorProperties = {required(one("declarationTime", kTime)),
                                         one("reason", kErrorReasons),
                                         list("correctiveEventIDs", kUri)};
constexpr Shape kError = {"errorDeclaration", kErrorProperties, true};

constexpr Shape kMasterData = {"ilmd", {}, true};

constexpr std::array kMetadataProperties = {
    one("time", kTime),
    one("startTime", kTime),
    one("endTime", kTime),
    one("deviceID", kThing),
    one("deviceMetadata", kUri),
    one("rawData", kUri),
    one("dataProcessingMethod", kUri),
    one("bizRules", kUri),
};
constexpr Shape kMetadata = {"sensorMetadata", kMetadataProperties, true};

constexpr std::array kReportProperties = {
    required(one("type", kMeasurements)),
    one("exception", kSensorAlerts),
    one("deviceID", kThing),
    one("deviceMetadata", kUri),
    one("rawData", kUri),
    one("dataProcessingMethod", kUri),
    one("bizRules", kUri),
    one("time", kTime),
    one("microorganism", kUri),
    one("chemicalSubstance", kUri),
    one("coordinateReferenceSystem", kUri),
    one("component", kComponents),
    one("value", kNumber),
    one("stringValue", kText),
    one("booleanValue", kBoolean),
    one("hexBinaryValue", kHex),
    one("uriValue", kUri),
    one("minValue", kNumber),
    one("maxValue", kNumber),
    one("meanValue", kNumber),
    one("sDev", kNumber),
    one("percRank", kNumber),
    one("percValue", kNumber),
    one("uom", kUnit),
};
static_assert(kReportProperties.size() <= Members::kMost);
constexpr Shape kReport = {"a sensor report", kReportProperties, true};

constexpr std::array kSensorProperties = {one("sensorMetadata", kMetadata),
                                          required(list("sensorReport", kReport))};
constexpr Shape kSensor = {"a sensor element", kSensorProperties, true};

constexpr std::array kWhen = {one("eventID", kUri), one("eventTime", kTime),
                              one("eventTimeZoneOffset", kOffset)};
constexpr std::array kWhereAndWhy = {
    one("bizStep", kBizSteps),
    one("disposition", kDispositions),
    one("persistentDisposition", kPersistent),
    one("readPoint", kLocation),
    one("bizLocation", kLocation),
    list("sourceList", kSource),
    list("destinationList", kDestination),
    list("sensorElementList", kSensor),
    Property{"certificationInfo", kUri, Property::Count::kOneOrList},
    one("errorDeclaration", kError),
};
constexpr Property kAction = required(one("action", kActions));
constexpr Property kTransactions = list("bizTransactionList", kTransaction);

/// An event's own properties, amid those that every event has.
template <typename... Own>
constexpr auto event(const Own&... own) {
  std::array<Property, kWhen.size() + sizeof...(own) + kWhereAndWhy.size()> all;
  static_assert(all.size() <= Members::kMost);
  auto next = std::ranges::copy(kWhen, all.begin()).out;
  ((*next++ = own), ...);
  std::ranges::copy(kWhereAndWhy, next);
  return all;
}

constexpr auto kObjectEvent = event(kAction, list("epcList", kEpc), list("quantityList", kQuantity),
                                    one("ilmd", kMasterData), kTransactions);
constexpr auto kAggregationEvent =
    event(kAction, one("parentID", kParent), list("childEPCs", kChild),
          list("childQuantityList", kQuantity), kTransactions);
constexpr auto kAssociationEvent =
    event(kAction, required(one("parentID", kParent)), list("childEPCs", kChild),
          list("childQuantityList", kQuantity), kTransactions);
constexpr auto kTransactionEvent = event(kAction, one("parentID", kThing), list("epcList", kEpc),
                                         list("quantityList", kQuantity), required(kTransactions));
constexpr auto kTransformationEvent =
    event(one("transformationID", kUri), list("inputEPCList", kEpc),
          list("inputQuantityList", kQuantity), list("outputEPCList", kEpc),
          list("outputQuantityList", kQuantity), one("ilmd", kMasterData), kTransactions);

constexpr std::array kEvents = {
    Shape{"ObjectEvent", kObjectEvent, true, false, checkObjectEvent},
    Shape{"AggregationEvent", kAggregationEvent, true, false, checkAggregationEvent},
    Shape{"AssociationEvent", kAssociationEvent, true, false, checkAssociationEvent},
    Shape{"TransactionEvent", kTransactionEvent, true, false, checkTransactionEvent},
    Shape{"TransformationEvent", kTransformationEvent, true, false, checkTransformationEvent},
};

}  // namespace table
}  // namespace

std::span<const Shape> eventShapes() { return table::kEvents; }

std::optional<std::size_t> Shape::find(std::string_view property) const {
  for (std::size_t position = 0; position < properties.size(); ++position) {
    const std::string_view known = properties[position].name;
    if (known.size() == property.size() && equalsIgnoringCase(known, property)) return position;
  }
  return std::nullopt;
}

const Members::Slot& Members::named(std::string_view name) const {
  static constexpr Slot kAbsent;
  const auto position = shape_.find(name);
  return position ? slots_.at(*position) : kAbsent;
}

const Value* Members::valueOf(std::string_view name) const {
  const Slot& slot = named(name);
  return slot.presence == Presence::kPresent ? slot.given->value : nullptr;
}

bool Members::actionIs(std::string_view action) const {
  const Value* given = valueOf("action");
  return given != nullptr && equalsIgnoringCase(given->text(), action);
}

bool Members::actionIsNot(std::string_view action) const {
  return valueOf("action") != nullptr && !actionIs(action);
}

}  // namespace edge::epcis
