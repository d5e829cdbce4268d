#include "edge-agent/pipeline/rule_set.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace edge {
namespace {

/// A site that declares none of a kind is for recordings, which may have any.
std::map<std::string, std::vector<std::string>> knownValuesOf(const Site& site) {
  std::map<std::string, std::vector<std::string>> known{{"direction", {"in", "out"}}};
  for (const std::string field : {"portal", "zone", "reader"}) {
    for (const auto& entry : site.settings[field + "s"].entries())
      known[field].push_back(entry.name());
  }
  return known;
}

std::vector<std::string> placeNamesOf(const std::vector<Place>& places) {
  std::vector<std::string> names;
  names.reserve(places.size());
  for (const Place& place : places) names.push_back(place.name);
  return names;
}

ProblemSink problemsUnlessMuted(const RuleSet::Context& context) {
  return [&results = context.results, &publisher = context.publisher](std::string_view line) {
    if (!publisher.isMuted()) results.onProblem(line);
  };
}

}  // namespace

RuleSet::RuleSet(const Site& site, const Context& context, const Options& options)
    : places_(context.places),
      publisher_(context.publisher),
      profile_(site.settings["epcis"], places_, context.calendar),
      outputs_(site.settings["outputs"], context.readers, context.calendar, context.results,
               context.counters),
      targets_(profile_, publisher_, context.raised, outputs_,
               [this](const epcis::Packing& packing) { onPacking(packing); }),
      engine_(site.rule_files,
              {catalog_, targets_, context.calendar, context.counters, problemsUnlessMuted(context),
               knownValuesOf(site), placeNamesOf(places_), options.stopwatch, options.draft,
               [](const EmitClause& clause) {
                 return equalsIgnoringCase(clause.target, "AggregationEvent");
               },
               [this](Time reached) { outputs_.advanceTo(reached); }}),
      warnings_(site.warnings) {
  warnings_.insert(warnings_.end(), engine_.warnings().begin(), engine_.warnings().end());
  for (const char* shown : {"epcis", "alert", "output"}) {
    if (!catalog_.find(shown)) continue;
    warnings_.push_back(fmt::format(
        "a stream or rule called '{0}' hides what replay --show {0} would print", shown));
  }
  forward(site.settings["agent"]["forward"]);
  reads_evidence_ = engine_.wants(stream::kEvidence);
}

void RuleSet::forward(const Setting& names) {
  std::vector<StreamId> forwarded;
  for (const Setting& name : names.items()) {
    const auto stream = catalog_.find(name.text());
    if (!stream) {
      name.fail(fmt::format("there is no stream or rule {}{}", quote(name.text()),
                            didYouMean(name.text(), catalog_.names())));
    }
    if (!isPublishableName(name.text()))
      name.fail("the name of a topic must be letters, digits, _ or -");
    if (std::ranges::find(forwarded, *stream) != forwarded.end()) continue;
    for (const Field& field : catalog_[*stream].fields) {
      if (field.name != "agent" && field.name != "run" && field.name != "seq") continue;
      warnings_.emplace_back(
          Error(name.where(),
                fmt::format("a forwarded line has its own {0}, which hides the field {0} of {1}",
                            quote(field.name), name.text()))
              .what());
    }
    forwarded.push_back(*stream);
    engine_.listen(*stream, *this);
  }
}

void RuleSet::stepTo(Time now) {
  if (engine_.isSpread()) {
    // The engine moves the outputs on, in turn with its rows.
    engine_.advanceTo(now_ = now);
    return;
  }
  for (Time step = kLongAgo; step < now;) {
    step = std::clamp(nextDeadline(), step + 1us, now);
    engine_.advanceTo(step);
    outputs_.advanceTo(step);
  }
  now_ = now;
}

void RuleSet::skipTo(Time now) {
  impairAll();
  if (now_ > kLongAgo) engine_.skipTicksTo(now);
  advanceTo(now);
}

void RuleSet::setImpaired(const Impaired& impaired) {
  if (std::ranges::count(impaired.declared, Impaired::kEvery) > 0) return impairAll();
  for (std::size_t index = 0; index < catalog_.size(); ++index) {
    const auto stream = static_cast<StreamId>(index);
    engine_.setImpaired(
        stream, catalog_.isBuiltIn(stream)
                    ? (impaired.built_in >> index & 1) != 0
                    : std::ranges::count(impaired.declared, lowerCase(catalog_[stream].name)) > 0);
  }
}

void RuleSet::impairAll() {
  for (std::size_t stream = 0; stream < catalog_.size(); ++stream) {
    engine_.setImpaired(static_cast<StreamId>(stream), true);
  }
}

PlaceId RuleSet::placeNamedIn(const Event& event) const {
  if (!catalog_.isBuiltIn(event.stream)) return PlaceId::kNowhere;
  const Schema& schema = catalog_[event.stream];
  const auto portal = schema.find("portal");
  const auto field = portal ? portal : schema.find("zone");
  if (!field || event.fields[*field].isNull()) return PlaceId::kNowhere;
  PlaceId found = PlaceId::kNowhere;
  for (std::size_t place = 0; place < places_.size(); ++place) {
    if (places_[place].name != event.fields[*field].text()) continue;
    // A portal may have the name of a zone, and zones come first.
    if (portal || found == PlaceId::kNowhere) found = static_cast<PlaceId>(place);
  }
  return found;
}

void RuleSet::onPacking(const epcis::Packing& packing) {
  if (packing.action == epcis::Packing::Action::kDelete) {
    engine_.unpack(packing.parent, packing.children);
  } else {
    engine_.pack(packing.parent, packing.children);
  }
}

}  // namespace edge
