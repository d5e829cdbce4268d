#include "readers/modbus/modbus_driver.h"

#include <fmt/core.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "core/clock.h"
#include "core/ids.h"
#include "readers/modbus/bus.h"
#include "readers/modbus/poller.h"
#include "readers/pause.h"

namespace edge::readers::modbus {
namespace {

/// The bus, the clock and the thread that a Poller lacks.
class ModbusDriver final : public Driver {
 public:
  ModbusDriver(const Setting& table, ReaderId id, Counters& counters)
      : options_(Options::parse(table)),
        reporter_(table.name(), id, counters),
        poller_(options_, reporter_),
        bus_(options_) {
    if (options_.isSerial()) claims_.push_back(Claim::ofSerialPort(table));
    for (const Setting& sensor : table["sensors"].entries()) {
      claims_.push_back(
          {.reader = table.name(),
           .key = sensor,
           .thing = "the sensor " + sensor.name(),
           .remedy = "their readings would be mixed, so give each a name of its own"});
    }
  }

  std::vector<Claim> claims() const override { return claims_; }

  void run(const ReportSink& sink, std::stop_token stop) override {
    Backoff backoff = reconnectionBackoff();
    Time failed = currentTime();
    while (!stop.stop_requested()) {
      try {
        turn(stop);
        deliver(sink);
      } catch (const BusError& error) {
        poller_.onLineDown(error.what(), currentTime());
        deliver(sink);
        pause(backoff.after(currentTime() - failed), stop);
        failed = currentTime();
      }
    }
    writeLastOutputs();
    deliver(sink);
    bus_.close();
  }

  void checkOutput(std::uint16_t port) const override {
    if (options_.findPort(Point::Role::kOutput, port) != nullptr) return;
    throw Error(fmt::format("there is no {} under [readers.{}.outputs]", port, reporter_.name()));
  }

  void setOutput(std::uint16_t port, bool state) override {
    const Point* output = options_.findPort(Point::Role::kOutput, port);
    if (output == nullptr) return;
    const std::scoped_lock lock(mutex_);
    std::erase_if(commands_, [&](const Command& command) { return command.output == output; });
    commands_.push_back({output, state});
    if (long_shot_at_ && *long_shot_at_ != output->place.unit) {
      bus_.abandon();
      abandoned_ = true;
    }
    commanded_.notify_one();
  }

  std::vector<Fact> describe() const override {
    std::vector<Fact> facts{
        {"Bus",
         fmt::format("Modbus {}, {}", options_.isSerial() ? "RTU" : "TCP", options_.lineText())}};
    for (const Point& point : options_.points) {
      constexpr std::array kRoles{"Sensor", "Input", "Output"};
      facts.push_back(
          {kRoles.at(indexOf(point.role)), fmt::format("{}: {}", point.name, point.place.text())});
    }
    return facts;
  }

 private:
  struct Command {
    const Point* output;
    bool level;
  };

  /// Asks what is due, or waits until something is.
  void turn(const std::stop_token& stop) {
    bus_.open();
    std::unique_lock lock(mutex_);
    takeCommands();
    const std::optional<Poller::Step> step = poller_.next(currentTime());
    if (!step) {
      commanded_.wait_for(lock, stop, poller_.deadline() - currentTime(),
                          [this] { return !commands_.empty(); });
      return;
    }
    if (step->is_long_shot && !options_.isSerial()) long_shot_at_ = step->request.first.unit;
    lock.unlock();
    Reply reply = bus_.ask(step->request);
    lock.lock();
    long_shot_at_.reset();
    const bool abandoned = std::exchange(abandoned_, false);
    lock.unlock();
    if (abandoned) {
      bus_.close();
      reply.cause = "no answer";
    }
    if (step->is_trial && reply.outcome != Reply::Outcome::kUnanswered) bus_.awaitQuiet();
    poller_.onReply(reply, currentTime());
  }

  /// With the mutex held.
  void takeCommands() {
    for (const auto& [output, level] : commands_) poller_.setOutput(*output, level);
    commands_.clear();
  }

  /// Two tries at each, and none at the other outputs of a unit that answered neither.
  void writeLastOutputs() {
    {
      const std::scoped_lock lock(mutex_);
      takeCommands();
    }
    std::map<std::uint8_t, std::string> unreachable;
    for (const Request& write : poller_.unwritten()) {
      const auto known = unreachable.find(write.first.unit);
      Reply reply{.outcome = Reply::Outcome::kUnanswered};
      if (known != unreachable.end()) reply.cause = known->second;
      for (int tries = known == unreachable.end() ? 2 : 0;
           tries > 0 && reply.outcome == Reply::Outcome::kUnanswered; --tries) {
        reply = openAndAsk(write);
      }
      if (reply.outcome == Reply::Outcome::kDone) continue;
      if (reply.outcome == Reply::Outcome::kUnanswered) unreachable[write.first.unit] = reply.cause;
      reporter_.drop(
          currentTime(), "unwritten_output",
          fmt::format("stopping without setting {}: {}", write.first.text(), reply.cause));
    }
  }

  Reply openAndAsk(const Request& request) {
    try {
      bus_.open();
      return bus_.ask(request);
    } catch (const BusError& error) {
      return {Reply::Outcome::kUnanswered, {}, error.what()};
    }
  }

  void deliver(const ReportSink& sink) {
    if (std::optional<Report> report = reporter_.take(currentTime())) sink(std::move(*report));
  }

  const Options options_;
  Reporter reporter_;
  Poller poller_;
  Bus bus_;
  std::vector<Claim> claims_;

  std::mutex mutex_;
  std::condition_variable_any commanded_;
  /// At most one for each output.
  std::vector<Command> commands_;
  /// The dead unit whose reply is being waited for over TCP, and whether a write has cut that
  /// short.
  std::optional<std::uint8_t> long_shot_at_;
  bool abandoned_ = false;
};

}  // namespace

std::unique_ptr<Driver> makeModbusDriver(const Setting& table, ReaderId id, Counters& counters) {
  return std::make_unique<ModbusDriver>(table, id, counters);
}

}  // namespace edge::readers::modbus
