#include "rules/engine.h"

#include <algorithm>

#include "core/text.h"
#include "rules/engine_runtime.h"
#include "rules/plan/explain.h"
#include "rules/plan/planner.h"
#include "rules/plan/warnings.h"
#include "rules/syntax/parser.h"
#include "rules/workers/report.h"

namespace edge::rules {
namespace {

syntax::Script scriptOf(std::span<const std::shared_ptr<const Source>> files,
                        const std::shared_ptr<const Source>& draft, std::string& draft_name) {
  syntax::Script script = syntax::parse(files);
  if (draft) draft_name = syntax::addDraft(draft, script);
  return script;
}

/// Cleaning must see a change to `contents` before its next read, and so cannot wait for a batch.
std::string whyNotSpread(const plan::Program& program, const Engine::Context& context) {
  for (const plan::Rule& rule : program.rules) {
    for (const plan::Action& action : rule.actions) {
      const bool emits = action.kind == decltype(action.kind)::kEmit;
      if (emits ? context.may_pack && context.may_pack(action.clause)
                : action.table == plan::kContents) {
        return "rule " + context.catalog[rule.stream].name +
               " packs or unpacks, which cleaning must see at once";
      }
    }
  }
  return "";
}

}  // namespace

Engine::Runtime::Runtime(std::span<const std::shared_ptr<const Source>> files, Context& context)
    : catalog(context.catalog),
      places(std::move(context.places)),
      program(plan::planScript(scriptOf(files, context.draft, draft_name), context.catalog,
                               context.calendar)),
      warnings(plan::warningsOf(program, catalog, context.known_values)),
      why_not_spread(whyNotSpread(program, context)),
      emitters(context.targets),
      crew({program, catalog, context.calendar, context.counters, emitters,
            std::move(context.problems), std::move(context.stopwatch)},
           places.size(), std::move(context.on_reached)) {}

workers::Strand& Engine::Runtime::onlyStrand() const {
  if (crew.isSpread()) throw Error("this cannot be done while the rules are spread over workers");
  return *crew.strands().front();
}

void Engine::Runtime::begin(Time now) {
  began = now;
  for (const RunningRule* rule : crew.rules()) {
    for (Ticker* ticker : rule->tickers()) ticker->startAfter(now);
  }
}

RunningRule& Engine::Runtime::ruleNamed(std::string_view name) const {
  std::vector<std::string_view> names;
  for (RunningRule* rule : crew.rules()) {
    if (equalsIgnoringCase(nameOf(*rule), name)) return *rule;
    names.push_back(nameOf(*rule));
  }
  throw Error("there is no rule " + quote(name) + didYouMean(name, names));
}

Engine::Engine(std::span<const std::shared_ptr<const Source>> files, Context context)
    : runtime_(std::make_unique<Runtime>(files, context)) {}

Engine::~Engine() = default;

std::vector<std::string> Engine::ruleNames() const {
  std::vector<std::string> names;
  for (const plan::Rule& rule : runtime_->program.rules)
    names.push_back(runtime_->catalog[rule.stream].name);
  return names;
}

const std::string& Engine::draftName() const { return runtime_->draft_name; }

const std::vector<std::string>& Engine::warnings() const { return runtime_->warnings; }

std::string Engine::explain(std::string_view rule) const {
  const plan::Rule& plan = runtime_->ruleNamed(rule).plan();
  return plan::explain(plan, runtime_->catalog[plan.stream], runtime_->program);
}

std::vector<std::string> Engine::notes() const {
  std::vector<std::string> notes;
  for (const RunningRule* rule : runtime_->crew.rules()) {
    if (!rule->plan().lineage.rests_on_reads) continue;
    notes.emplace_back(
        Error(rule->plan().where,
              "rule " + runtime_->nameOf(*rule) +
                  " rests on raw reads, which are not stored: after a crash it starts empty")
            .what());
  }
  return notes;
}

std::optional<Duration> Engine::reach(std::string_view rule) const {
  return runtime_->ruleNamed(rule).plan().lineage.reach;
}

bool Engine::restsOnReads(std::string_view rule) const {
  return runtime_->ruleNamed(rule).plan().lineage.rests_on_reads;
}

std::vector<TableFile> Engine::tableFiles() const {
  std::vector<TableFile> files;
  for (const plan::Table& table : runtime_->program.tables) {
    if (table.path.empty()) continue;
    TableFile& file = files.emplace_back(TableFile{&table.schema, table.path, table.path_where});
    if (table.has_declared_key) file.key.assign(table.key.begin(), table.key.end());
  }
  return files;
}

std::vector<const Schema*> Engine::tables() const {
  return runtime_->crew.strands().front()->tables.writable();
}

bool Engine::insertsInto(const Schema& table) const {
  const plan::Program& program = runtime_->program;
  return std::ranges::any_of(program.rules, [&](const plan::Rule& rule) {
    return std::ranges::any_of(rule.actions, [&](const plan::Action& action) {
      return action.kind == decltype(action.kind)::kInsert &&
             &program.tables[indexOf(action.table)].schema == &table;
    });
  });
}

void Engine::setReadsWithheld(bool withheld) {
  runtime_->onlyStrand().services.reads_are_withheld = withheld;
}

std::size_t Engine::stateSize() const {
  std::size_t total = 0;
  for (const Table* table : runtime_->crew.tables()) total += table->stateSize();
  for (const RunningRule* rule : runtime_->crew.rules()) total += rule->status().stateSize();
  return total;
}

std::vector<RuleStats> Engine::stats() const {
  const workers::Crew& crew = runtime_->crew;
  std::vector<RuleStats> all;
  for (std::size_t position = 0; position < crew.rules().size(); ++position) {
    const RunningRule& rule = *crew.rules()[position];
    const workers::Crew::Usage usage = crew.usageOf(position);
    all.push_back({runtime_->nameOf(rule), rule.plan().text, usage.rows_in, usage.rows_out,
                   rule.status().stateSize(), usage.drops, usage.cost,
                   crew.placement()[crew.groups().of_rule[position]]});
  }
  return all;
}

std::vector<TableStats> Engine::tableStats() const {
  std::vector<TableStats> all;
  for (const Table* table : runtime_->crew.tables()) {
    const plan::Table& plan = table->plan();
    if (plan.hidden || (!plan.writable && !plan.is_read)) continue;
    all.push_back({&plan.schema, table->size(), table->stateSize()});
  }
  return all;
}

std::vector<std::vector<Value>> Engine::tableRows(std::string_view table, std::size_t skipped,
                                                  std::size_t most) const {
  const plan::TableId id = runtime_->crew.strands().front()->tables.idOf(table);
  std::vector<std::vector<Value>> rows;
  std::size_t position = 0;
  for (const Row& row : runtime_->crew.tables()[indexOf(id)]->current().rows()) {
    if (rows.size() == most) break;
    if (position++ >= skipped) rows.emplace_back(row.event.fields.begin(), row.event.fields.end());
  }
  return rows;
}

void Engine::listen(StreamId stream, EventSink& sink) { runtime_->crew.listen(stream, sink); }

bool Engine::wants(StreamId stream) const { return runtime_->crew.wants(stream); }

void Engine::push(const Event& event) {
  workers::Crew& crew = runtime_->crew;
  if (event.time > crew.now()) {
    runtime_->advanceTo(event.time);
  } else if (event.time < crew.now()) [[unlikely]] {
    Event late = event;
    late.time = crew.now();
    return push(late);
  }
  crew.push(event);
}

void Engine::apply(const TableChange& change) {
  advanceTo(change.time);
  runtime_->crew.apply(change);
}

void Engine::pack(const Epc& parent, std::span<const Epc> children) {
  workers::Strand& strand = runtime_->onlyStrand();
  strand.services.dispatcher.afterwards(
      [&strand, parent, packed = std::vector(children.begin(), children.end())] {
        strand.tables.pack(parent, packed);
      });
}

void Engine::unpack(const Epc& parent, std::span<const Epc> children) {
  workers::Strand& strand = runtime_->onlyStrand();
  strand.services.dispatcher.afterwards(
      [&strand, parent, unpacked = std::vector(children.begin(), children.end())] {
        strand.tables.unpack(parent, unpacked);
      });
}

void Engine::watchContents(std::function<void(const Epc& child, const Epc& parent)> watcher) {
  runtime_->crew.watchContents(
      [watcher = std::move(watcher)](std::span<const Value> row, bool gone) {
        watcher(row[0].epc(), gone ? Epc() : row[1].epc());
      });
}

void Engine::setImpaired(StreamId stream, bool impaired) {
  runtime_->crew.flush();
  for (const auto& strand : runtime_->crew.strands()) {
    strand->services.impairments.setDown(stream, impaired, runtime_->crew.now());
  }
}

void Engine::advanceTo(Time now) { runtime_->advanceTo(now); }

void Engine::skipTicksTo(Time now) {
  runtime_->crew.flush();
  for (const RunningRule* rule : runtime_->crew.rules()) {
    for (Ticker* ticker : rule->tickers()) ticker->skipTo(now);
  }
}

void Engine::stopClocks() {
  runtime_->crew.flush();
  // A move would start them again.
  runtime_->crew.allowWorkers(1);
  for (const RunningRule* rule : runtime_->crew.rules()) {
    for (Ticker* ticker : rule->tickers()) ticker->stop();
  }
}

Time Engine::nextDeadline() const { return runtime_->crew.nextDeadline(); }

void Engine::allowWorkers(std::size_t workers) {
  if (runtime_->why_not_spread.empty()) runtime_->crew.allowWorkers(workers);
}

void Engine::placeGroups(const std::function<std::size_t(std::size_t group)>& worker_of) {
  if (!runtime_->why_not_spread.empty() || runtime_->crew.now() == kLongAgo) return;
  workers::Placement placement(runtime_->crew.groups().all.size());
  for (std::size_t group = 0; group < placement.size(); ++group)
    placement[group] = worker_of(group);
  runtime_->crew.place(std::move(placement));
}

bool Engine::isSpread() const { return runtime_->crew.isSpread(); }

void Engine::flush() {
  runtime_->crew.flush();
  runtime_->crew.rebalance();
}

std::string Engine::explainPlacement(std::size_t workers) const {
  const std::string& obstacle = runtime_->why_not_spread;
  if (!obstacle.empty()) return "  all stay on one thread: " + obstacle + "\n";
  return workers::reportPlacement(runtime_->crew, runtime_->catalog, workers,
                                  runtime_->crew.now() - runtime_->began);
}

}  // namespace edge::rules
