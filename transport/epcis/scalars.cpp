#include "transport/epcis/scalars.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "core/convert.h"
#include "core/epc/identifier.h"
#include "core/text.h"
#include "core/value_json.h"

namespace edge::epcis {
namespace {

struct Wanted {
  std::string_view description;
  Kind kind;
  Kind other_kind = Kind::kText;
};

Wanted wantedBy(Form form) {
  switch (form) {
    case Form::kEpc:
    case Form::kChild:
      return {"an EPC", Kind::kEpc};
    case Form::kParent:
    case Form::kThing:
    case Form::kPlace:
    case Form::kClass:
    case Form::kUri:
      return {"a URI or an EPC", Kind::kEpc};
    case Form::kTime:
      return {"a time", Kind::kTime};
    case Form::kNumber:
      return {"a number", Kind::kInteger, Kind::kReal};
    case Form::kBoolean:
      return {"TRUE or FALSE", Kind::kBoolean, Kind::kBoolean};
    case Form::kObject:
      return {"an object, {name: value}", Kind::kObject, Kind::kObject};
    default:
      return {"text", Kind::kText};
  }
}

std::string timeText(const Value& value, const Calendar& calendar) {
  // Text gives UTC itself, not a time on the agent's timeline.
  std::string text = value.kind() == Kind::kTime ? calendar.format(value.time())
                                                 : formatTime(convert(value, {Kind::kTime}).time());
  if (text.find('-') != 4) throw Error("the time is not in the years 0 to 9999");
  return text;
}

std::string_view checkedOffset(std::string_view text) {
  const bool well_formed = text.size() == 6 && (text[0] == '+' || text[0] == '-') &&
                           text[3] == ':' && epc::isDigits(text.substr(1, 2)) &&
                           epc::isDigits(text.substr(4));
  if (well_formed && text[4] < '6' && text.substr(1) <= "14:00") return text;
  throw Error(fmt::format("{} is not an offset from -14:00 to +14:00", quote(text)));
}

std::string_view checkedUnit(std::string_view text) {
  const bool is_code =
      text.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string_view::npos;
  if (is_code && (text.size() == 2 || text.size() == 3)) return text;
  throw Error(fmt::format(
      "{} is not a UN/CEFACT unit code, such as CEL (Celsius), P1 (per cent) or KGM (kilogram)",
      quote(text)));
}

std::string_view checkedHex(std::string_view text) {
  if (!text.empty() && fromHex(text)) return text;
  throw Error(fmt::format("{} is not whole bytes in hex", quote(text)));
}

std::string uriOf(Form form, const Value& value, const Identifiers& identifiers) {
  if (value.kind() == Kind::kEpc) {
    return form == Form::kClass ? identifiers.ofClass(value.epc()) : identifiers.ofEpc(value.epc());
  }
  if (form == Form::kClass) return identifiers.ofClass(value.text());
  if (form == Form::kPlace) return identifiers.ofPlace(value.text());
  return form == Form::kUri ? identifiers.ofUri(value.text()) : identifiers.ofThing(value.text());
}

void appendAsItIs(std::string& out, const Value& value, const Dialect& dialect) {
  if (value.kind() == Kind::kEpc) return appendQuoted(out, dialect.identifiers.ofEpc(value.epc()));
  if (value.kind() == Kind::kTime) return appendQuoted(out, timeText(value, dialect.calendar));
  if (value.kind() == Kind::kReal && !std::isfinite(value.real()))
    throw Error("the number is not finite");
  out += dumpJson(toJson(value, dialect.calendar));
}

}  // namespace

void checkKind(Form form, Kind kind) {
  if (form == Form::kExtension || kind == Kind::kNull) return;
  const Wanted wanted = wantedBy(form);
  if (kind == wanted.kind || kind == wanted.other_kind) return;
  throw Error(fmt::format("expected {}, not {}", wanted.description, typeName({kind})));
}

Epc toEpc(const Value& value) {
  return value.kind() == Kind::kEpc ? value.epc() : Epc::parse(value.text());
}

void appendScalar(std::string& out, const Property& property, const Value& value,
                  const Dialect& dialect, Namespaces::Used& used) {
  switch (property.form) {
    case Form::kParent:
    case Form::kThing:
    case Form::kPlace:
    case Form::kClass:
    case Form::kUri:
    case Form::kWord: {
      const std::string text = property.words != nullptr
                                   ? std::string(property.words->spell(value.text()))
                                   : uriOf(property.form, value, dialect.identifiers);
      dialect.namespaces.noteUse(text, used);
      return appendQuoted(out, text);
    }
    case Form::kTime:
      return appendQuoted(out, timeText(value, dialect.calendar));
    case Form::kOffset:
      return appendQuoted(out, checkedOffset(value.text()));
    case Form::kUnit:
      return appendQuoted(out, checkedUnit(value.text()));
    case Form::kHex:
      return appendQuoted(out, checkedHex(value.text()));
    default:
      return appendAsItIs(out, value, dialect);
  }
}

}  // namespace edge::epcis
