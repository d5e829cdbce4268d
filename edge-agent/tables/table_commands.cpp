#include "edge-agent/tables/table_commands.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/log.h"
#include "core/recording/parse.h"
#include "core/text.h"
#include "core/value_json.h"

namespace edge::tables {
namespace {

constexpr std::size_t kLongestCommandId = 256;
constexpr std::size_t kMostWaitingBytes = std::size_t{16} << 20;

Value commandIdIn(const Value& object) {
  for (const Member& member : object.object()) {
    if (!equalsIgnoringCase(member.name, "id")) continue;
    const Value& id = member.value;
    if (id.isNull() || id.kind() == Kind::kInteger) return id;
    if (id.kind() == Kind::kText && !id.text().empty() && id.text().size() <= kLongestCommandId) {
      return id;
    }
    throw Error(
        fmt::format("id: must be a whole number, or text of 1 to {} bytes", kLongestCommandId));
  }
  return {};
}

/// Elsewhere unknown keys are ignored, but a misspelt `where` would empty the whole table.
void refuseUnknownKeys(const Value& object) {
  static constexpr std::array<std::string_view, 4> kKeys{"id", "op", "where", "rows"};
  for (const Member& member : object.object()) {
    if (std::ranges::count(kKeys, lowerCase(member.name)) > 0) continue;
    throw Error(
        fmt::format("unknown key {}{}", quote(member.name), didYouMean(member.name, kKeys)));
  }
}

}  // namespace

TableCommand TableCommand::decode(const transport::Command& command) {
  TableCommand decoded{.change = {.table = command.table}, .retained = command.retained};
  try {
    if (command.too_large || command.payload.size() > transport::Command::kLargestPayload) {
      throw Error(fmt::format("larger than {} MiB", transport::Command::kLargestPayload >> 20));
    }
    const Value object = recording::parseObject(command.payload);
    decoded.id = commandIdIn(object);
    refuseUnknownKeys(object);
    decoded.change = recording::tableChangeFrom(object, command.table);
    if (!decoded.id.isNull()) decoded.change.id = dumpJson(toJson(decoded.id, {}));
  } catch (const Error& error) {
    decoded.fault = error.what();
  }
  return decoded;
}

TableCommands::TableCommands(std::string agent_id, Counters& counters, std::function<void()> wake)
    : agent_id_(std::move(agent_id)),
      applied_(counters["tables.commands.applied"]),
      repeats_(counters["tables.commands.repeats"]),
      refused_(counters["tables.commands.refused"]),
      dropped_(counters["tables.dropped.commands"]),
      wake_(std::move(wake)) {}

void TableCommands::offer(const transport::Command& command) {
  TableCommand decoded = TableCommand::decode(command);
  {
    const std::lock_guard lock(mutex_);
    if (waiting_bytes_ >= kMostWaitingBytes) return dropped_.add();
    waiting_bytes_ += sizeof decoded + command.table.size() + command.payload.size();
    waiting_.push_back(std::move(decoded));
  }
  wake_();
}

std::vector<Message> TableCommands::applyWaiting(Pipeline& pipeline) {
  std::unique_lock lock(mutex_);
  std::vector<TableCommand> commands = std::exchange(waiting_, {});
  waiting_bytes_ = 0;
  lock.unlock();
  std::vector<Message> acks;
  for (TableCommand& command : commands) {
    const bool retained = command.retained;
    Outcome outcome = apply(std::move(command), pipeline);
    // Nobody sent that one again, so nobody waits for its answer.
    if (!retained || outcome.result != Outcome::Result::kRepeat)
      acks.push_back(std::move(outcome.ack));
  }
  return acks;
}

TableCommands::Outcome TableCommands::apply(TableCommand command, Pipeline& pipeline) {
  const std::string table = command.change.table;
  Json ack{{"id", toJson(command.id, {})},
           {"agent", agent_id_},
           {"table", table},
           {"time", pipeline.calendar().format(pipeline.now())},
           {"ok", true}};
  Outcome::Result result = Outcome::Result::kRefused;
  try {
    result = change(std::move(command), pipeline);
    if (result == Outcome::Result::kRepeat) ack["repeat"] = true;
    (result == Outcome::Result::kRepeat ? repeats_ : applied_).add();
  } catch (const Error& error) {
    ack["ok"] = false;
    ack["error"] = error.what();
    refused_.add();
    if (std::has_single_bit(refused_.total())) {
      log::warning("a command for the table {} is refused ({} so far): {}", quote(table),
                   refused_.total(), error.what());
    }
  }
  return {result, {Message::Type::kAck, isPublishableName(table) ? table : "_", dumpJson(ack)}};
}

TableCommands::Outcome::Result TableCommands::change(TableCommand command, Pipeline& pipeline) {
  if (!command.fault.empty()) throw Error(command.fault);
  const auto mark = CommandMemory::markOf(command.change);
  const auto seen = mark ? pipeline.tableMemory().recall(*mark) : CommandMemory::Seen::kNever;
  if (seen == CommandMemory::Seen::kSame) return Outcome::Result::kRepeat;
  if (seen == CommandMemory::Seen::kOther) throw Error("this id was used for another change");
  // Its age is unknown, and it comes again at each connection.
  if (command.retained && !(mark && mark->replaces_table)) {
    throw Error("a retained command must have an id and replace the whole table");
  }
  pipeline.changeTable(std::move(command.change));
  return Outcome::Result::kApplied;
}

}  // namespace edge::tables
