#pragma once

#include <map>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "edge-agent/config/site.h"
#include "edge-agent/pipeline/pipeline.h"
#include "edge-agent/tables/csv_table.h"
#include "edge-agent/tables/file_watch.h"

namespace edge::tables {

/// Fills the tables that are declared `FROM 'file'`. Call it before the first input, so that the
/// rows count as having always been there. Throws Error.
void loadTableFiles(const Site& site, Pipeline& pipeline);

/// Keeps those tables up with their files. Files are read on a thread of its own, so that a large
/// one holds up no lamp; a file with a fault leaves its table as it was.
class TableReloader {
 public:
  /// First loads each file that has changed since the pipeline last took it, so that a restart
  /// undoes no later change to its table. `pipeline` and `counters` outlive it.
  TableReloader(const Site& site, Pipeline& pipeline, Counters& counters);

  void start();

  /// Gives the pipeline what has been read since the last call. Only for the pipeline's thread.
  void applyChanges();

 private:
  void watch(const std::stop_token& stop);
  void reread(std::size_t table);
  void keepOldRows(std::size_t table, std::string_view cause);

  Pipeline& pipeline_;
  Counter& reloads_;
  Counter& refusals_;
  const std::vector<CsvTable> tables_;
  FileWatch files_;
  std::mutex mutex_;
  /// By position in `tables_`. Only a file's latest rows wait.
  std::map<std::size_t, TableChange> waiting_;
  /// Last, so that it ends before what it uses.
  std::jthread thread_;
};

}  // namespace edge::tables
