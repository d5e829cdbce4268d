// How an Engine is saved and restored.

#include <map>

#include "core/text.h"
#include "rules/engine_runtime.h"

namespace edge::rules {
namespace {

/// Of all but the rules' own sections, for which kRuleStateFormat stands.
constexpr std::uint32_t kEngineFormat = 1;

/// Operators trust the types and links of what they keep, so damage must be found before they see
/// it.
void writeSealed(ArchiveWriter& out, ArchiveWriter& content) {
  const std::string bytes = content.take();
  out(kEngineFormat, digestOf(bytes), bytes);
}

ArchiveReader readSealed(ArchiveReader& in) {
  if (in.next<std::uint64_t>() != kEngineFormat) {
    throw Error("the rules' state is damaged, or was stored by a later version");
  }
  const auto digest = in.next<std::uint64_t>();
  const auto bytes = in.next<std::string_view>();
  if (digest != digestOf(bytes)) ArchiveReader::failAsDamaged();
  return ArchiveReader(bytes);
}

/// Today's id for each saved place. A zone and a portal of one name are told apart by their order.
std::vector<PlaceId> renumberPlaces(const std::vector<std::string>& saved,
                                    const std::vector<std::string>& today) {
  std::multimap<std::string_view, PlaceId> unclaimed;
  for (const std::string& name : today)
    unclaimed.emplace(name, static_cast<PlaceId>(unclaimed.size()));
  std::vector<PlaceId> ids;
  for (const std::string& name : saved) {
    const auto [first, end] = unclaimed.equal_range(name);
    ids.push_back(first != end ? unclaimed.extract(first).mapped() : PlaceId::kNowhere);
  }
  return ids;
}

void saveTablesOf(const workers::Crew& crew, ArchiveWriter& out) {
  crew.strands().front()->tables.save(crew.tables(), out);
  crew.zoneTables().save(out);
}

struct SavedRule {
  std::uint64_t fingerprint = 0;
  std::string_view state;

  static void archive(auto& self, auto& archive) { archive(self.fingerprint, self.state); }
};

}  // namespace

void Engine::save(ArchiveWriter& out) const {
  const Runtime& runtime = *runtime_;
  ArchiveWriter content;
  content(runtime.crew.now(), runtime.began, runtime.places);
  runtime.crew.impairments().save(content, runtime.catalog);
  saveTablesOf(runtime.crew, content);
  content(runtime.crew.rules().size());
  for (const RunningRule* rule : runtime.crew.rules()) {
    content(lowerCase(runtime.nameOf(*rule)),
            SavedRule{rule->plan().lineage.state_fingerprint, rule->save()});
  }
  writeSealed(out, content);
}

Engine::Restored Engine::restore(ArchiveReader& in, bool reads_were_lost) {
  Runtime& runtime = *runtime_;
  workers::Strand& strand = runtime.onlyStrand();
  ArchiveReader content = readSealed(in);
  const auto now = content.next<Time>();
  const auto began = content.next<Time>();
  strand.services.timers.setNow(now);
  const auto places = renumberPlaces(content.next<std::vector<std::string>>(), runtime.places);
  strand.services.impairments.restore(content, runtime.catalog);
  Restored restored{.warnings = strand.tables.restore(content)};
  strand.zone_tables.restore(content);

  const auto saved = content.next<std::map<std::string, SavedRule>>();
  for (RunningRule* rule : runtime.crew.rules()) {
    const plan::Lineage& lineage = rule->plan().lineage;
    const auto found = saved.find(lowerCase(runtime.nameOf(*rule)));
    const bool is_lost = reads_were_lost && lineage.rests_on_reads;
    if (!is_lost && found != saved.end() &&
        found->second.fingerprint == lineage.state_fingerprint) {
      rule->restore(found->second.state, places);
      continue;
    }
    if (now > kLongAgo) rule->noteBeganAt(now);
    if (!is_lost) restored.changed.push_back(runtime.nameOf(*rule));
  }
  if (now > kLongAgo) runtime.begin(now);
  runtime.began = began;
  return restored;
}

void Engine::saveTables(ArchiveWriter& out) const {
  ArchiveWriter content;
  saveTablesOf(runtime_->crew, content);
  writeSealed(out, content);
}

void Engine::restoreTables(ArchiveReader& in) {
  ArchiveReader content = readSealed(in);
  workers::Strand& strand = runtime_->onlyStrand();
  strand.tables.restore(content);
  strand.zone_tables.restore(content);
}

void Engine::adopt(std::string_view rule, const Engine& other) {
  RunningRule& taker = runtime_->ruleNamed(rule);
  const Runtime& from = *other.runtime_;
  const RunningRule& giver = from.ruleNamed(rule);
  if (giver.plan().lineage.state_fingerprint != taker.plan().lineage.state_fingerprint ||
      giver.plan().stream != taker.plan().stream || giver.status().now() != taker.status().now()) {
    throw Error("rule " + quote(rule) + " can take over only from the same rules at the same time");
  }
  taker.restore(giver.save(), renumberPlaces(from.places, runtime_->places));
  runtime_->onlyStrand().services.impairments.adoptLossy(taker.plan().stream,
                                                         from.onlyStrand().services.impairments);
  if (from.began > kLongAgo) taker.noteBeganAt(from.began);
}

void Engine::confirmAlarms() {
  runtime_->crew.flush();
  for (RunningRule* rule : runtime_->crew.rules()) rule->confirmAlarms();
}

}  // namespace edge::rules
