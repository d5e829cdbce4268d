#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "core/counters.h"
#include "core/message.h"
#include "core/table_change.h"
#include "edge-agent/pipeline/pipeline.h"
#include "edge-agent/tables/command_memory.h"
#include "transport/command.h"

namespace edge::tables {

/// A command after decoding, which needs no pipeline and may be done on any thread.
struct TableCommand {
  /// Never throws: what is wrong with the command becomes its `fault`.
  static TableCommand decode(const transport::Command& command);

  TableChange change;
  /// As the sender wrote it, text or a number; NULL if it gave none or none could be read.
  Value id;
  bool retained = false;
  std::string fault;
};

/// Changes to tables that come from outside, and their answers. It outlasts a reload.
class TableCommands {
 public:
  struct Outcome {
    enum class Result { kApplied, kRepeat, kRefused };

    Result result = Result::kApplied;
    /// To be submitted with the change, so that it is published only once that is committed.
    Message ack;
  };

  /// `wake` asks for a call of applyWaiting(), from the thread that calls offer().
  TableCommands(std::string agent_id, Counters& counters, std::function<void()> wake);

  /// Decodes a command and queues it. For any thread; all else is for the pipeline's.
  void offer(const transport::Command& command);

  /// Applies what was offered, in order, and gives the acks that are to be sent.
  std::vector<Message> applyWaiting(Pipeline& pipeline);

  /// Applies one command whole, or not at all.
  Outcome apply(TableCommand command, Pipeline& pipeline);

 private:
  /// Throws Error with the cause of a refusal.
  static Outcome::Result change(TableCommand command, Pipeline& pipeline);

  std::string agent_id_;
  Counter& applied_;
  Counter& repeats_;
  Counter& refused_;
  Counter& dropped_;
  std::function<void()> wake_;

  std::mutex mutex_;
  std::vector<TableCommand> waiting_;
  std::size_t waiting_bytes_ = 0;
};

}  // namespace edge::tables
