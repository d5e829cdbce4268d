#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

/// A table `t` that an event of `a` lists.
class Listed {
 public:
  explicit Listed(const std::string& columns, const std::string& more = "")
      : rig("CREATE TABLE t " + columns + ";" + more +
            "CREATE RULE r AS SELECT LIST(SELECT t.k || COALESCE(t.n, 0) FROM t) FROM a") {}

  /// The table after a change, and before it "refused: " if it was.
  std::string after(const std::string& change) {
    const bool refused = test::errorOf([&] { rig.feed("0 table name=t " + change); }) != "no error";
    return (refused ? "refused: " : "") + rows();
  }
  std::string rows() { return show(rig.feed("0 a").output().back().fields.at(0)); }

  Rig rig;
};

TEST_CASE("upsert replaces rows of the same key, and rows are in the order of their last change") {
  Listed table("(k TEXT PRIMARY KEY, n INTEGER)");
  CHECK(table.after(R"(op=upsert rows=[{"k":"p","n":1},{"K":"q","n":2}])") == "[p1,q2]");
  CHECK(table.after(R"(op=upsert rows=[{"k":"p"}])") == "[q2,p0]");
}

TEST_CASE("a key can have several columns, and a table without one holds each row once") {
  for (const char* columns : {"(k TEXT, n INTEGER, PRIMARY KEY (k, n))", "(k TEXT, n INTEGER)"}) {
    Listed table(columns);
    CHECK(table.after(R"(op=upsert rows=[{"k":"p","n":1},{"k":"p","n":1},{"k":"p","n":2}])") ==
          "[p1,p2]");
    CHECK(table.after(R"(op=delete rows=[{"k":"p","n":1}])") == "[p2]");
  }
}

TEST_CASE("delete goes by keys, by where, or by both") {
  Listed table("(k TEXT PRIMARY KEY, n INTEGER)");
  table.after(R"(op=upsert rows=[{"k":"p","n":1},{"k":"q","n":1},{"k":"r","n":2},{"k":"s"}])");
  CHECK(table.after(R"(op=delete rows=[{"k":"s"},{"k":"absent"}])") == "[p1,q1,r2]");
  CHECK(table.after(R"(op=delete where={"n":1} rows=[{"k":"q"},{"k":"r"}])") == "[p1,r2]");
  CHECK(table.after(R"(op=delete where={"n":2})") == "[p1]");
  CHECK(table.after(R"(op=delete rows=[])") == "[p1]");
}

TEST_CASE("replace removes the rows of its where, or all") {
  Listed table("(k TEXT PRIMARY KEY, n INTEGER)");
  table.after(R"(op=upsert rows=[{"k":"p","n":1},{"k":"q","n":2}])");
  CHECK(table.after(R"(op=replace where={"n":1} rows=[{"k":"r"}])") == "[q2,r1]");
  CHECK(table.after(R"(op=replace rows=[{"k":"s"}])") == "[s0]");
  CHECK(table.after(R"(op=replace rows=[])") == "[]");
}

TEST_CASE("a change is applied whole or not at all") {
  Listed table("(k TEXT PRIMARY KEY, n INTEGER NOT NULL) MEMORY 8 KB");
  table.after(R"(op=upsert rows=[{"k":"p","n":1}])");
  const std::string good = R"(op=replace rows=[{"k":"q","n":2},)";
  CHECK(table.after(good + R"({"k":"r","n":"many"}])") == "refused: [p1]");
  CHECK(table.after(good + R"({"k":"r"}])") == "refused: [p1]");
  CHECK(table.after(good + R"({"n":3}])") == "refused: [p1]");
  CHECK(table.after(R"(op=delete where={"m":1})") == "refused: [p1]");
  CHECK(table.after(good + repeated(R"({"k":"k#","n":#},)", 500) + R"({"k":"r","n":3}])") ==
        "refused: [p1]");
  CHECK(mentions(test::errorOf([&] { table.rig.feed("0 table name=tt op=replace rows=[]"); }),
                 "did you mean 't'?"));
}

TEST_CASE("rules write tables") {
  Listed table("(k TEXT PRIMARY KEY, n INTEGER)",
               "CREATE RULE adding AS SELECT n, x, k FROM b INSERT INTO t;"
               "CREATE RULE naming AS SELECT k FROM c INSERT INTO t (k = UPPER(k), n = n + 1);"
               "CREATE RULE removing AS SELECT n FROM d DELETE FROM t WHERE n = n;");
  table.rig.feed("0 b k=p n=1; 0 b k=q n=2; 0 c k=r n=1");
  CHECK(table.rows() == "[p1,q2,R2]");
  table.rig.feed("0 d n=2; 0 d");
  CHECK(table.rows() == "[p1]");
}

TEST_CASE("what a rule writes is seen from the next event on") {
  CHECK(rowsOf("SELECT t.n FROM a LEFT JOIN t ON t.k = a.k;"
               "CREATE TABLE t (k TEXT PRIMARY KEY, n INTEGER);"
               "CREATE RULE before_r AS SELECT k, n FROM a INSERT INTO t",
               "1 a k=p n=1; 1 a k=p n=2") == "1: NULL, 1: 1");
}

TEST_CASE("AS OF reads a table as it stood, as far back as its HISTORY") {
  Rig rig(R"(CREATE TABLE t (k TEXT PRIMARY KEY, n INTEGER) HISTORY 1 MINUTE;
             CREATE RULE r AS SELECT t.n FROM a LEFT JOIN t AS OF a.end ON t.k = a.k)");
  rig.feed(R"(10 table name=t op=upsert rows=[{"k":"p","n":1}]
              20 table name=t op=upsert rows=[{"k":"p","n":2}]
              30 table name=t op=delete rows=[{"k":"p"}]
              41 a k=p end=9; 42 a k=p end=10; 43 a k=p end=19; 44 a k=p end=20; 45 a k=p end=30)");
  CHECK(rig.rows() == "41: NULL, 42: 1, 43: 1, 44: 2, 45: NULL");
  CHECK(rig.counted("rules.faults") == 0);
  CHECK(rig.feed("100 a k=p end=15").counted("rules.faults") == 1);
}

TEST_CASE("a table's file is left to the engine's owner") {
  Rig rig("CREATE TABLE t (k TEXT PRIMARY KEY) FROM 'data/t.csv'; CREATE TABLE u (k TEXT)");
  const std::vector<TableFile> files = rig.engine().tableFiles();
  REQUIRE(files.size() == 1);
  CHECK(files[0].table->name == "t");
  CHECK(files[0].path == "data/t.csv");
}

TEST_CASE("presence and stays follow arrivals and departures before any rule") {
  Rig rig(R"(
    CREATE RULE came AS SELECT p.zone, p.since FROM arrival JOIN presence p ON p.epc = arrival.epc;
    CREATE RULE present AS SELECT LIST(SELECT epc FROM presence) FROM a;
    CREATE RULE r AS SELECT epc, zone, arrived, departed FROM a, stays)");
  rig.feed(R"(1 arrival epc=AA zone=dock; 2 arrival epc=BB zone=dock
              4 departure epc=AA zone=dock start=1 end=3; 5 a)");
  CHECK(rig.rows("came") == "1: dock @1, 2: dock @2");
  CHECK(rig.rows("present") == "5: [BB]");
  CHECK(rig.rows() == "5: BB dock @2 NULL, 5: AA dock @1 @3");
  CHECK(rig.feed("700000 a").rows().ends_with("@3, 700000: BB dock @2 NULL"));
}

TEST_CASE("presence and stays cost nothing unless a rule reads them, and cannot be written") {
  Rig rig("CREATE RULE r AS SELECT epc FROM arrival");
  const std::size_t before = rig.engine().stateSize();
  CHECK(rig.feed("1 arrival epc=AA zone=dock").engine().stateSize() == before);
  CHECK_THROWS_AS(rig.feed("2 table name=presence op=replace rows=[]"), Error);
  checkRefusals({{"SELECT epc, zone FROM arrival INSERT INTO presence", "presence"}});
}

TEST_CASE("contents follows packing and table lines, and tells its watcher") {
  Rig rig("CREATE RULE r AS SELECT LIST(SELECT child FROM contents WHERE parent = 'FF') FROM a");
  std::string told;
  rig.engine().watchContents([&](const Epc& child, const Epc& parent) {
    told += child.text() + (parent.empty() ? " out, " : " in " + parent.text() + ", ");
  });
  const Epc pallet = Epc::parse("FF");
  const std::vector cases{Epc::parse("AA"), Epc::parse("BB")};
  rig.engine().pack(pallet, cases);
  rig.feed(R"(1 b; 1 table name=contents op=upsert rows=[{"child":"CC","parent":"FF"}]; 1 a)");
  rig.engine().unpack(pallet, std::span(cases).first(1));
  rig.feed("2 b; 2 a");
  rig.engine().unpack(pallet, {});
  CHECK(rig.feed("3 b; 3 a").rows() == "1: [AA,BB,CC], 2: [BB,CC], 3: []");
  CHECK(told == "AA in FF, BB in FF, CC in FF, AA out, BB out, CC out, ");
}

}  // namespace
}  // namespace edge::rules
