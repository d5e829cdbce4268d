#include "core/epc/parts.h"
#include "core/epc/pattern.h"
#include "rules/expression/function.h"

namespace edge::rules {
namespace {

Value textOrNull(const std::optional<std::string>& text) {
  return text ? Value::ofText(*text) : Value();
}

epc::Pattern patternOf(const Value& text) { return epc::Pattern::parse(text.text()); }
void checkPattern(const Value& text) { patternOf(text); }

Value matchesPattern(const Call& call) {
  return Value::ofBoolean(call.prepared(1, patternOf).matches(call[0].epc()));
}

Value matchingItems(const Call& call) {
  const epc::Pattern& pattern = call.prepared(1, patternOf);
  std::vector<Value> kept;
  for (const Value& item : call[0].list()) {
    if (!item.isNull() && pattern.matches(item.epc())) kept.push_back(item);
  }
  return Value::ofList(std::move(kept));
}

Value filterValue(const Call& call) {
  const std::optional<int> filter = epc::filter(call[0].epc());
  return filter ? Value::ofInteger(*filter) : Value();
}

Value afiValue(const Call& call) {
  const std::optional<std::uint8_t> afi = call[0].epc().afi();
  return afi ? Value::ofInteger(*afi) : Value();
}

}  // namespace

std::vector<Function> epcFunctions() {
  using namespace type;
  using C = const Call&;
  return {
      {"EPC_MATCHES", kBoolean, {kEpc, kText}, matchesPattern, false, checkPattern},
      {"LIST_MATCHING", kEpcs, {kEpcs, kText}, matchingItems, false, checkPattern},
      {"EPC_SCHEME", kText, {kEpc}, [](C c) { return Value::ofText(epc::schemeName(c[0].epc())); }},
      {"GTIN", kText, {kEpc}, [](C c) { return textOrNull(epc::gtin(c[0].epc())); }},
      {"SERIAL", kText, {kEpc}, [](C c) { return textOrNull(epc::serial(c[0].epc())); }},
      {"COMPANY_PREFIX",
       kText,
       {kEpc},
       [](C c) { return textOrNull(epc::companyPrefix(c[0].epc())); }},
      {"EPC_FILTER", kInteger, {kEpc}, filterValue},
      {"EPC_HEX", kText, {kEpc}, [](C c) { return textOrNull(c[0].epc().hex()); }},
      {"EPC_URI", kText, {kEpc}, [](C c) { return textOrNull(c[0].epc().uri()); }},
      {"EPC_TAG_URI", kText, {kEpc}, [](C c) { return textOrNull(c[0].epc().tagUri()); }},
      {"EPC_DIGITAL_LINK", kText, {kEpc}, [](C c) { return textOrNull(c[0].epc().digitalLink()); }},
      {"EPC_ELEMENT_STRING",
       kText,
       {kEpc},
       [](C c) { return textOrNull(c[0].epc().elementString()); }},
      {"EPC_DATA",
       kText,
       {kEpc, kText},
       [](C c) { return textOrNull(epc::dataOf(c[0].epc(), c[1].text())); }},
      {"EPC_AFI", kInteger, {kEpc}, afiValue},
      {"EPC_CLASS", kText, {kEpc}, [](C c) { return textOrNull(epc::classUri(c[0].epc())); }},
  };
}

}  // namespace edge::rules
