#include "transport/epcis/given.h"

namespace edge::epcis {

std::vector<Given> Given::parts() const {
  std::vector<Given> found;
  if (value == nullptr) {
    for (const EmitArgument& part : written->parts) found.push_back(of(part));
    return found;
  }
  if (value->kind() == Kind::kList) {
    found.reserve(value->list().size());
    for (const Value& item : value->list()) found.push_back({"", &item});
  } else {
    found.reserve(value->object().size());
    for (const Member& member : value->object()) found.push_back({member.name, &member.value});
  }
  if (written != nullptr && written->parts.size() == found.size()) {
    for (std::size_t i = 0; i < found.size(); ++i) found[i].written = &written->parts[i];
  }
  return found;
}

}  // namespace edge::epcis
