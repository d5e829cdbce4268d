#include "transport/epcis/namespaces.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/text.h"
#include "transport/epcis/uri.h"

namespace edge::epcis {
namespace {

/// As prefixes, these would change the meaning of every event's own words or URIs.
constexpr std::string_view kForbiddenPrefixes[] = {"action", "http", "https", "id",
                                                   "ni",     "type", "urn"};

}  // namespace

bool isLocalName(std::string_view name) {
  constexpr std::string_view kAllowed =
      "-.0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return !name.empty() && name.find_first_not_of(kAllowed) == std::string_view::npos &&
         kAllowed.find(name.front()) >= kAllowed.find('_');
}

Namespaces::Namespaces(const Setting& table)
    : namespaces_{{"cbv", "https://ref.gs1.org/cbv/"},
                  {"cbvmda", "urn:epcglobal:cbv:mda:"},
                  {"dcterms", "http://purl.org/dc/terms/"},
                  {"epcis", "https://ref.gs1.org/epcis/"},
                  {"gs1", "https://gs1.org/voc/"},
                  {"owl", "http://www.w3.org/2002/07/owl#"},
                  {"rdfs", "http://www.w3.org/2000/01/rdf-schema#"},
                  {"xsd", "http://www.w3.org/2001/XMLSchema#"}} {
  Used bit = 1;
  for (const Setting& entry : table.entries()) {
    const std::string& prefix = entry.name();
    const std::string uri = entry.text();
    if (!isLocalName(prefix) || !isUri(prefix + ":name")) {
      entry.fail("a prefix is a letter, then letters, digits, '-' or '.'");
    }
    if (std::ranges::count(kForbiddenPrefixes, prefix) > 0) entry.fail("this prefix is reserved");
    if (!isUri(uri)) entry.fail(fmt::format("{} is not a URI", quote(uri)));
    if (const Namespace* known = find(prefix)) {
      if (known->uri == uri) continue;
      entry.fail(fmt::format("{} already stands for {}", quote(known->prefix), known->uri));
    }
    if (bit == 0)
      entry.fail(
          fmt::format("a site has at most {} namespaces", std::numeric_limits<Used>::digits));
    namespaces_.push_back({prefix, uri, bit});
    bit <<= 1;
  }
}

const Namespaces::Namespace* Namespaces::find(std::string_view prefix) const {
  const auto found = std::ranges::find_if(namespaces_, [prefix](const Namespace& known) {
    return equalsIgnoringCase(known.prefix, prefix);
  });
  return found == namespaces_.end() ? nullptr : &*found;
}

std::string Namespaces::qualify(std::string_view name, Used& used) const {
  const std::size_t colon = name.find(':');
  if (colon == std::string_view::npos || !isLocalName(name.substr(colon + 1))) {
    throw Error(fmt::format("{} is no name for an extension, such as \"acme:shift\"", quote(name)));
  }
  const std::string_view prefix = name.substr(0, colon);
  if (const Namespace* known = find(prefix)) {
    used |= known->bit;
    return known->prefix + std::string(name.substr(colon));
  }
  std::vector<std::string_view> prefixes;
  for (const Namespace& known : namespaces_) {
    if (known.bit != 0 || known.prefix == "cbvmda") prefixes.emplace_back(known.prefix);
  }
  throw Error(fmt::format("the prefix {} is not declared in [epcis.namespaces]{}", quote(prefix),
                          didYouMean(prefix, prefixes)));
}

void Namespaces::noteUse(std::string_view uri, Used& used) const {
  const std::size_t colon = uri.find(':');
  if (colon == std::string_view::npos) return;
  if (const Namespace* known = find(uri.substr(0, colon))) used |= known->bit;
}

std::string Namespaces::toJson(Used used) const {
  if (used == 0) return {};
  std::string json;
  for (const Namespace& known : namespaces_) {
    if ((known.bit & used) == 0) continue;
    json += fmt::format(R"({}"{}":"{}")", json.empty() ? '{' : ',', known.prefix, known.uri);
  }
  return json + '}';
}

}  // namespace edge::epcis
