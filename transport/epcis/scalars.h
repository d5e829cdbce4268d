#pragma once

#include <string>

#include "transport/epcis/dialect.h"
#include "transport/epcis/structure.h"

/// The leaves of an event: what is neither a list nor an object.
namespace edge::epcis {

/// Throws Error, without a location, unless the form can take a value of this kind.
void checkKind(Form form, Kind kind);

/// The EPC that an EPC or a text names. Throws Error.
Epc toEpc(const Value& value);

/// Appends the JSON of a value whose kind suits the property. Throws Error, without a location.
void appendScalar(std::string& out, const Property& property, const Value& value,
                  const Dialect& dialect, Namespaces::Used& used);

/// For text that JSON need not escape.
inline void appendQuoted(std::string& out, std::string_view text) {
  (out += '"').append(text) += '"';
}

}  // namespace edge::epcis
