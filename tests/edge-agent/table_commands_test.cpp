#include "edge-agent/tables/table_commands.h"

#include <nlohmann/json.hpp>

#include "core/archive.h"
#include "tests/edge-agent/rig.h"

namespace edge::tables {
namespace {

struct CommandedTable {
  /// "ok", "repeat", the error, or "silence".
  std::string send(const std::string& payload, bool retained = false) {
    commands.offer({.table = "t", .payload = payload, .retained = retained});
    const std::vector<Message> acks = commands.applyWaiting(rig.pipeline());
    if (acks.empty()) return "silence";
    const Json ack = Json::parse(acks.at(0).body);
    return ack.value("error", ack.contains("repeat") ? "repeat" : "ok");
  }

  static std::string set(int id, int value, const std::string& op = "upsert") {
    return Json{{"id", id}, {"op", op}, {"rows", {{{"k", 1}, {"v", value}}}}}.dump();
  }

  Json valueNow() {
    rig.feed(1, "ask", R"("k":1)");
    return rig.alerts().back()["data"]["v"];
  }

  test::PipelineRig rig{R"(CREATE STREAM ask (k INTEGER);
      CREATE TABLE t (k INTEGER PRIMARY KEY, v INTEGER);
      CREATE RULE told AS SELECT t.v FROM ask a LEFT JOIN t ON t.k = a.k EMIT Alert;)"};
  int wakes = 0;
  TableCommands commands{"dock", rig.counters, [this] { ++wakes; }};
};

TEST_CASE_FIXTURE(CommandedTable, "a repeated command is answered and undoes nothing") {
  CHECK(send(set(1, 10)) == "ok");
  CHECK(send(set(2, 20)) == "ok");
  CHECK(send(" " + set(1, 10)) == "repeat");
  CHECK(send(set(1, 30)) == "this id was used for another change");
  CHECK(valueNow() == 20);
  CHECK(wakes == 4);
}

TEST_CASE_FIXTURE(CommandedTable, "the id of a refused command may be used again") {
  CHECK(send(R"({"id":1,"op":"upsert","rows":[{"k":"x"}]})").starts_with("row 1: 'k'"));
  CHECK(send(set(1, 10)) == "ok");
}

TEST_CASE_FIXTURE(CommandedTable, "a doubtful command does not empty its table") {
  CHECK(send(R"({"op":"upsert","rows":[{"k":1,"v":5}]})") == "ok");
  CHECK(send(R"({"op":"replace","were":{"k":2},"rows":[]})") ==
        "unknown key 'were'; did you mean 'where'?");
  CHECK(send(R"({"op":"replace"})") == "'rows' is missing");
  CHECK(send(R"({"op":"delete","where":{}})") == "'rows' is missing");
  CHECK(send(R"({"id":[],"op":"replace","rows":[]})").starts_with("id: must be"));
  CHECK(send(std::string(100, '[')) == "nested more than 32 deep");
  CHECK(send(R"({"op":"replace","rows":[]})", true).starts_with("a retained command must"));
  CHECK(send(set(1, 10), true).starts_with("a retained command must"));
  CHECK(valueNow() == 5);
}

TEST_CASE_FIXTURE(CommandedTable, "a retained table is known after many edits and a restart") {
  CHECK(send(set(0, 0, "replace"), true) == "ok");
  for (int id = 1; id <= 1100; ++id) send(set(id, id));
  ArchiveWriter saved;
  saved(rig.pipeline().tableMemory());
  const std::string bytes = saved.take();
  rig.pipeline().tableMemory() = {};
  ArchiveReader reader(bytes);
  reader(rig.pipeline().tableMemory());
  CHECK(send(set(0, 0, "replace"), true) == "silence");
  CHECK(valueNow() == 1100);
}

TEST_CASE_FIXTURE(CommandedTable, "commands that wait are bounded, and the rest counted") {
  const std::string padded = set(1, 1) + std::string(std::size_t{1} << 20, ' ');
  for (int count = 0; count < 17; ++count) commands.offer({.table = "t", .payload = padded});
  CHECK(commands.applyWaiting(rig.pipeline()).size() == 16);
  CHECK(rig.counters["tables.dropped.commands"].total() == 1);
}

}  // namespace
}  // namespace edge::tables
