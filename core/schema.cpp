#include "core/schema.h"

#include <array>

#include "core/text.h"

namespace edge {

std::string typeName(Type type) {
  constexpr std::array kNames{"NULL",     "BOOLEAN", "INTEGER", "REAL", "TIME",
                              "DURATION", "TEXT",    "EPC",     "LIST", "OBJECT"};
  std::string name = kNames.at(static_cast<std::size_t>(type.kind));
  if (type.kind != Kind::kList || type.item == Kind::kNull) return name;
  return name + " OF " + typeName({type.item});
}

std::optional<std::size_t> Schema::find(std::string_view field) const {
  for (std::size_t position = 0; position < fields.size(); ++position) {
    if (equalsIgnoringCase(fields[position].name, field)) return position;
  }
  return std::nullopt;
}

}  // namespace edge
