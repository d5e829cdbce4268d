#include "transport/epcis/document.h"

#include <fmt/core.h>

namespace edge::epcis {

std::string contextOf(const Message& event) {
  return fmt::format(R"(["https://ref.gs1.org/standards/epcis/2.0.0/epcis-context.jsonld"{}{}])",
                     event.namespaces.empty() ? "" : ",", event.namespaces);
}

std::string makeDocument(std::span<const Message> events, Time created) {
  // The events are JSON already, and parsing them only to print them again would be waste.
  std::string document = fmt::format(
      R"({{"@context":{},"type":"EPCISDocument","schemaVersion":"2.0","creationDate":"{}",)"
      R"("epcisBody":{{"eventList":[)",
      contextOf(events.front()), formatTime(created));
  for (const Message& event : events) {
    if (&event != &events.front()) document += ',';
    document += event.body;
  }
  return document + "]}}";
}

}  // namespace edge::epcis
