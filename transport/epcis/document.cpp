#include "transport/epcis/document.h"

#include <fmt/core.h>

namespace edge::epcis {

std::string makeDocument(std::span<const Message> events, Time created) {
  const std::string& namespaces = events.front().namespaces;
  // The events are JSON already, and parsing them only to print them again would be waste.
  std::string document = fmt::format(
      R"({{"@context":["https://ref.gs1.org/standards/epcis/2.0.0/epcis-context.jsonld"{}{}],)"
      R"("type":"EPCISDocument","schemaVersion":"2.0","creationDate":"{}",)"
      R"("epcisBody":{{"eventList":[)",
      namespaces.empty() ? "" : ",", namespaces, formatTime(created));
  for (const Message& event : events) {
    if (&event != &events.front()) document += ',';
    document += event.body;
  }
  return document + "]}}";
}

}  // namespace edge::epcis
