#include "rules/engine.h"

#include <deque>

#include "core/text.h"
#include "rules/plan/explain.h"
#include "rules/plan/planner.h"
#include "rules/plan/warnings.h"
#include "rules/running_rule.h"
#include "rules/runtime/zone_tables.h"
#include "rules/syntax/parser.h"

namespace edge::rules {

class Engine::Runtime {
 public:
  Runtime(std::span<const std::shared_ptr<const Source>> files, Context& context)
      : catalog(context.catalog),
        program(plan::planScript(syntax::parse(files), context.catalog, context.calendar)),
        warnings(plan::warningsOf(program, catalog, context.known_values)),
        services{program, context.calendar, context.counters, std::move(context.problems)},
        tables(services),
        zone_tables(tables, services) {
    for (const plan::Rule& rule : program.rules) {
      const auto rank = static_cast<Rank>(rules.size() + 1);
      rules.emplace_back(rule, catalog[rule.stream], rank, services, tables, context.targets);
    }
    for (std::size_t stream = 0; stream < catalog.size(); ++stream) {
      services.dispatcher.routeOf(static_cast<StreamId>(stream)).buildIndexes();
    }
  }

  void advanceTo(Time now) {
    if (services.timers.now() == kLongAgo && now > kLongAgo) [[unlikely]] {
      for (const RunningRule& rule : rules) {
        for (Ticker* ticker : rule.tickers()) ticker->startAfter(now);
      }
    }
    services.dispatcher.advanceTo(now);
  }

  const Catalog& catalog;
  const plan::Program program;
  const std::vector<std::string> warnings;
  Services services;
  Tables tables;
  ZoneTables zone_tables;
  std::deque<RunningRule> rules;
};

Engine::Engine(std::span<const std::shared_ptr<const Source>> files, Context context)
    : runtime_(std::make_unique<Runtime>(files, context)) {}

Engine::~Engine() = default;

std::vector<std::string> Engine::ruleNames() const {
  std::vector<std::string> names;
  for (const plan::Rule& rule : runtime_->program.rules)
    names.push_back(runtime_->catalog[rule.stream].name);
  return names;
}

const std::vector<std::string>& Engine::warnings() const { return runtime_->warnings; }

std::string Engine::explain(std::string_view rule) const {
  for (const plan::Rule& plan : runtime_->program.rules) {
    const Schema& row = runtime_->catalog[plan.stream];
    if (equalsIgnoringCase(row.name, rule)) return plan::explain(plan, row, runtime_->program);
  }
  throw Error("there is no rule " + quote(rule) + didYouMean(rule, ruleNames()));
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

std::vector<const Schema*> Engine::tables() const { return runtime_->tables.writable(); }

std::size_t Engine::stateSize() const {
  std::size_t total = runtime_->tables.stateSize();
  for (const RunningRule& rule : runtime_->rules) total += rule.stateSize();
  return total;
}

void Engine::listen(StreamId stream, EventSink& sink) {
  runtime_->services.dispatcher.listen(stream, sink);
}

bool Engine::wants(StreamId stream) const { return runtime_->services.dispatcher.wants(stream); }

void Engine::push(const Event& event) {
  Services& services = runtime_->services;
  if (event.time > services.timers.now()) {
    runtime_->advanceTo(event.time);
  } else if (event.time < services.timers.now()) [[unlikely]] {
    Event late = event;
    late.time = services.timers.now();
    return push(late);
  }
  services.dispatcher.push(event);
}

void Engine::apply(const TableChange& change) {
  advanceTo(change.time);
  runtime_->tables.apply(change);
}

void Engine::pack(const Epc& parent, std::span<const Epc> children) {
  runtime_->services.dispatcher.afterwards(
      [this, parent, packed = std::vector(children.begin(), children.end())] {
        runtime_->tables.pack(parent, packed);
      });
}

void Engine::unpack(const Epc& parent, std::span<const Epc> children) {
  runtime_->services.dispatcher.afterwards(
      [this, parent, unpacked = std::vector(children.begin(), children.end())] {
        runtime_->tables.unpack(parent, unpacked);
      });
}

void Engine::watchContents(std::function<void(const Epc& child, const Epc& parent)> watcher) {
  runtime_->tables[plan::kContents].watch(
      [watcher = std::move(watcher)](std::span<const Value> row, bool gone) {
        watcher(row[0].epc(), gone ? Epc() : row[1].epc());
      });
}

void Engine::setImpaired(StreamId stream, bool impaired) {
  runtime_->services.impairments.setDown(stream, impaired, runtime_->services.timers.now());
}

void Engine::advanceTo(Time now) { runtime_->advanceTo(now); }

void Engine::stopClocks() {
  for (const RunningRule& rule : runtime_->rules) {
    for (Ticker* ticker : rule.tickers()) ticker->stop();
  }
}

Time Engine::nextDeadline() const { return runtime_->services.timers.nextDeadline(); }

}  // namespace edge::rules
