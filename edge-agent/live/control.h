#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/counters.h"
#include "core/message.h"
#include "core/observation.h"
#include "core/table_change.h"
#include "core/value_json.h"
#include "edge-agent/config/site.h"
#include "edge-agent/live/mailbox.h"
#include "edge-agent/pipeline/pipeline.h"

namespace edge {

/// What other threads may ask of a running agent. A call waits for its turn on the pipeline's
/// thread, and throws Unavailable once the agent is stopping.
class Control {
 public:
  virtual ~Control() = default;

  /// These two do not wait.
  virtual std::shared_ptr<const Site> site() const = 0;
  virtual Counters& counters() = 0;

  /// Runs `look` between two inputs, and throws what it throws. Reads queue up meanwhile.
  virtual void inspect(const std::function<void(const Pipeline&)>& look) = 0;

  /// The `status` message, but for its `state`.
  virtual Json status() = 0;

  /// Returns once the change is on disk; false if one of its id was already made. Throws Error if
  /// it does not fit, and Unavailable if it cannot be stored.
  virtual bool changeTable(TableChange change) = 0;

  /// Switches to the site that `load` gives, as SIGHUP does. `keep` runs once every check has
  /// passed, and before anything changes. If either throws, or a check fails, all stays as it was.
  virtual void reconfigure(const std::function<Site()>& load,
                           const std::function<void()>& keep) = 0;
};

/// Follows a running agent. It is called on the pipeline's thread, and must never wait.
class Observer {
 public:
  virtual ~Observer() = default;

  /// After the start and after each reload, which forgets all listeners and renumbers the streams
  /// and places. This is the time for Pipeline::listen().
  virtual void onSetUp(const Site& site, Pipeline& pipeline) = 0;
  virtual void onReads(std::span<const Read> reads) = 0;
  /// `time` is UTC.
  virtual void onMessage(Time time, const Message& message) = 0;
  virtual void onOutput(Time /*time*/, const OutputChange& /*change*/) {}
};

}  // namespace edge
