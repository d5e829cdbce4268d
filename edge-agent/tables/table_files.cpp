#include "edge-agent/tables/table_files.h"

#include <condition_variable>
#include <utility>

#include "core/clock.h"
#include "core/log.h"

namespace edge::tables {
namespace {

constexpr Duration kLookInterval = 250ms;

std::vector<CsvTable> csvTablesOf(const Site& site, const Pipeline& pipeline) {
  const auto folder = std::filesystem::path(site.settings.where().source->name).parent_path();
  std::vector<CsvTable> tables;
  for (const rules::TableFile& declared : pipeline.engine().tableFiles()) {
    tables.push_back({folder / declared.path, *declared.table, declared.key, site.calendar});
  }
  return tables;
}

std::vector<std::filesystem::path> filesOf(const std::vector<CsvTable>& tables) {
  std::vector<std::filesystem::path> files;
  files.reserve(tables.size());
  for (const CsvTable& table : tables) files.push_back(table.file);
  return files;
}

TableChange readFile(const CsvTable& table) {
  TableChange rows = table.read();
  rows.id = CommandMemory::kFileId;
  return rows;
}

void fillTable(const CsvTable& table, TableChange rows, Pipeline& pipeline) {
  try {
    pipeline.changeTable(std::move(rows));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", table.file.string(), error.what()));
  }
}

}  // namespace

void loadTableFiles(const Site& site, Pipeline& pipeline) {
  const std::vector<rules::TableFile> declared = pipeline.engine().tableFiles();
  const std::vector<CsvTable> tables = csvTablesOf(site, pipeline);
  for (std::size_t index = 0; index < tables.size(); ++index) {
    const CsvTable& table = tables[index];
    if (std::error_code failure; !std::filesystem::is_regular_file(table.file, failure)) {
      throw Error(declared[index].where,
                  fmt::format("there is no file {}; paths start at the site file",
                              quote(table.file.string())));
    }
    fillTable(table, table.read(), pipeline);
  }
}

TableReloader::TableReloader(const Site& site, Pipeline& pipeline, Counters& counters)
    : pipeline_(pipeline),
      reloads_(counters["tables.reloads"]),
      refusals_(counters["tables.dropped.bad_file"]),
      tables_(csvTablesOf(site, pipeline)),
      files_(filesOf(tables_)) {
  std::vector<std::string> names;
  for (std::size_t table = 0; table < tables_.size(); ++table) {
    names.push_back(tables_[table].schema.name);
    try {
      TableChange rows = readFile(tables_[table]);
      if (pipeline.tableMemory().wasLoaded(rows)) continue;
      fillTable(tables_[table], std::move(rows), pipeline);
    } catch (const Error& error) {
      keepOldRows(table, error.what());
    }
  }
  pipeline.tableMemory().forgetFilesBut(names);
}

void TableReloader::start() {
  if (!tables_.empty())
    thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

void TableReloader::applyChanges() {
  std::unique_lock lock(mutex_);
  auto changes = std::exchange(waiting_, {});
  lock.unlock();
  for (auto& [table, change] : changes) {
    const std::size_t rows = change.rows.size();
    try {
      fillTable(tables_[table], std::move(change), pipeline_);
    } catch (const Error& error) {
      keepOldRows(table, error.what());
      continue;
    }
    reloads_.add();
    log::info("reloaded the table {} from {}: {} row{}", tables_[table].schema.name,
              tables_[table].file.string(), rows, rows == 1 ? "" : "s");
  }
}

void TableReloader::watch(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  while (!stop.stop_requested()) {
    for (const std::size_t table : files_.settled(currentTime())) reread(table);
    std::unique_lock lock(mutex_);
    stopped.wait_for(lock, stop, kLookInterval, [] { return false; });
  }
}

void TableReloader::reread(std::size_t table) {
  try {
    TableChange change = readFile(tables_[table]);
    if (files_.disturbed(table)) return;
    const std::lock_guard lock(mutex_);
    waiting_.insert_or_assign(table, std::move(change));
  } catch (const std::exception& error) {
    if (!files_.disturbed(table)) keepOldRows(table, error.what());
  }
}

void TableReloader::keepOldRows(std::size_t table, std::string_view cause) {
  refusals_.add();
  log::warning("the table {} keeps its old rows: {}", tables_[table].schema.name, cause);
}

}  // namespace edge::tables
