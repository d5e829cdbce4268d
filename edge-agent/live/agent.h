#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "edge-agent/config/site.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/live/intake.h"
#include "edge-agent/pipeline/pipeline.h"
#include "edge-agent/tables/table_files.h"
#include "transport/delivery.h"

namespace edge {

/// The daemon: readers, pipeline, store and uplinks.
class Agent final : private Results {
 public:
  /// Checks the whole site, throwing Error, and touches no reader, store or broker. `site`
  /// outlives it.
  explicit Agent(const Site& site);

  const Pipeline& pipeline() const { return pipeline_; }

  /// Works until `stop` is requested. Throws Error when the store cannot be opened.
  void run(const std::stop_token& stop);

 private:
  void onMessage(Time time, Message message) override;
  void onOutput(Time time, const OutputChange& change) override;
  void onProblem(std::string_view line) override { printer_.onProblem(line); }

  void handOver();
  void updateStatus();

  const Site& site_;
  std::string run_id_;
  Time started_;
  Counters counters_;
  LinePrinter printer_;
  Pipeline pipeline_;
  tables::TableReloader tables_;
  Intake intake_;
  transport::Delivery delivery_;
  std::vector<Message> outgoing_;
  std::string last_status_;
};

}  // namespace edge
