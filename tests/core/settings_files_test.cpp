#include <fmt/core.h>

#include <cstdlib>

#include "core/settings.h"
#include "tests/support/support.h"

namespace edge {
namespace {

/// Site files in a folder, with one variable, EDGE_X.
class Fleet {
 public:
  Fleet() { std::filesystem::create_directory(folder.path() / "fleet"); }

  Setting load(std::string_view text, const char* value = nullptr) const {
    static_cast<void>(value != nullptr ? setenv("EDGE_X", value, 1) : unsetenv("EDGE_X"));
    return Setting::load(folder.write("site.toml", text));
  }

  /// Without the folder before the file's name.
  std::string fault(const std::function<void()>& action) const {
    const std::string error = test::errorOf(action);
    return error.substr(std::min(error.size(), folder.path().string().size() + 1));
  }

  std::string faultIn(std::string_view text, const char* value = nullptr) const {
    return fault([&] { load(text, value); });
  }

  test::TempFolder folder;
};

TEST_CASE_FIXTURE(Fleet, "included tables merge, and own and later values replace others") {
  folder.write("fleet/base.toml", "[t]\na = 0\nb = 0\nc = 0\nd = 0\nlist = [1, 2]\n");
  folder.write("fleet/one.toml", "include = 'base.toml'\n[t]\na = 1\nb = 1\nc = 1\n");
  folder.write("two.toml", "[t]\na = 2\nb = 2\n[u]\ne = 2\n");
  const Setting root = load("include = ['fleet/one.toml', 'two.toml']\nt = {a = 3, list = [3]}");
  CHECK(root.saysTheSameAs(Setting::parse("t = {a=3, b=2, c=1, d=0, list=[3]}\nu.e = 2")));
}

TEST_CASE_FIXTURE(Fleet, "errors and paths belong to the file that has the value") {
  folder.write("fleet/a.toml", "\n[t]\nfile = 'x.pem'\nlist = [1, 'b']\n[u]\nkye = 1\n");
  const Setting root = load("include = 'fleet/a.toml'\n[t]\nown = 'y.pem'");
  CHECK(root["t"]["file"].path() == folder.path() / "fleet/x.pem");
  CHECK(root["t"]["own"].path() == folder.path() / "y.pem");
  CHECK(
      fault([&] { root["t"]["list"].items()[1].integer(0, 9); }).starts_with("fleet/a.toml:4:12"));
  CHECK(fault([&] { root["t"].allowOnly({"own", "list"}); }).starts_with("fleet/a.toml:3:1:"));
  CHECK(fault([&] { root["u"].allowOnly({"key"}); }).starts_with("fleet/a.toml:6:1:"));
  CHECK(fault([&] { root["u"]["key"].text(); }).starts_with("fleet/a.toml:5:1:"));
  folder.write("fleet/a.toml", "\nx = ");
  CHECK(faultIn("include = 'fleet/a.toml'").starts_with("fleet/a.toml:2:"));
  CHECK(faultIn("include = ['b.toml']").starts_with("site.toml:1:12: include: there is no file"));
  CHECK(fault([&] { load("[t]\ninclude = 'a'")["t"].allowOnly({}); }) ==
        "site.toml:2:1: include must stand above the first [table]");
}

TEST_CASE_FIXTURE(Fleet, "includes that loop, nest too deep or multiply are refused") {
  folder.write("fleet/a.toml", "include = '../site.toml'");
  CHECK(faultIn("include = 'fleet/a.toml'").starts_with("fleet/a.toml:1:11: include: "));
  CHECK(faultIn("include = 'fleet/a.toml'").ends_with("would include itself"));
  for (int level = 0; level < 8; ++level) {
    folder.write(fmt::format("{}.toml", level), fmt::format("include = '{}.toml'", level + 1));
  }
  folder.write("8.toml", "a = 8");
  CHECK(load("include = '1.toml'")["a"].integer(0, 9) == 8);
  CHECK(faultIn("include = '0.toml'").ends_with("more than 8 deep"));
  folder.write("7.toml", "include = ['8.toml', '8.toml', '8.toml', '8.toml', '8.toml', '8.toml']");
  folder.write("6.toml", "include = ['7.toml', '7.toml', '7.toml', '7.toml', '7.toml', '7.toml']");
  CHECK(faultIn("include = ['6.toml', '6.toml']").ends_with("at most 64 files"));
}

TEST_CASE_FIXTURE(Fleet, "variables give text, numbers and booleans") {
  CHECK(load("a = ['x-${EDGE_X}-${EDGE_X}']", "1")["a"].items()[0].text() == "x-1-1");
  CHECK(load("a = '${EDGE_X:-a:-b}'")["a"].text() == "a:-b");
  CHECK(load("a = '${EDGE_X:-b}'", "")["a"].text() == "b");
  CHECK(load("a = '$${EDGE_X} $5 $$'")["a"].text() == "${EDGE_X} $5 $$");
  CHECK(load("a = '${EDGE_X}'", "007")["a"].text() == "007");
  CHECK(load("a = '${EDGE_X:-3}'")["a"].integer(0, 3) == 3);
  CHECK(load("a = '${EDGE_X}'", "-1.5")["a"].number(-2, 2) == -1.5);
  CHECK(load("a = '${EDGE_X}'", "True")["a"].boolean());
  CHECK(load("a = '${EDGE_X}'", "5s")["a"].duration(0s, 1h) == 5s);
  CHECK(fault([&] { load("a = '3'")["a"].integer(0, 3); }).ends_with("from 0 to 3"));
  folder.write("a.toml", "a = '${EDGE_UNSET}'\nb = 1");
  CHECK(load("include = '${EDGE_X}.toml'\na = 2", "a")["b"].integer(0, 9) == 1);
}

TEST_CASE_FIXTURE(Fleet, "a variable that is unset or miswritten is named at its place") {
  CHECK(faultIn("[t]\na = '${EDGE_X}'")
            .starts_with("site.toml:2:5: t.a: the environment variable EDGE_X is not set"));
  for (const char* text : {"a = '${EDGE_X'", "a = '${}'", "a = '${A B}'", "a = '${A:-${B}}'"}) {
    CHECK(faultIn(text).ends_with("$${ for the two signs"));
  }
  CHECK(faultIn("a = ${EDGE_X}").ends_with(R"(as in port = "${PORT}")"));
  CHECK(faultIn("a = '${EDGE_X}'", "\xFF").ends_with("is not UTF-8"));
}

TEST_CASE_FIXTURE(Fleet, "a variable's value stays text, and out of errors") {
  const char* value = "hunter2\"\nb = \"${HOME}";
  const Setting root = load("a = \"${EDGE_X}\"", value);
  CHECK(root.entries().size() == 1);
  CHECK(root["a"].text() == value);
  CHECK(fault([&] { root["a"].choice({"on"}); }) ==
        "site.toml:1:5: a: '${EDGE_X}' is unknown; expected one of: on");
  CHECK(fault([&] { root["a"].fail(std::string("no ") + value); }).ends_with("no ${EDGE_X}"));
  CHECK(faultIn("password_env = '${EDGE_X}'", value).ends_with("name alone, without ${ }"));
}

TEST_CASE_FIXTURE(Fleet, "the digest and sameness follow included files and variables") {
  folder.write("a.toml", "a = '${EDGE_X}'");
  const Setting first = load("include = 'a.toml'", "1");
  CHECK(first.digest() == load("include = 'a.toml'", "1").digest());
  const Setting other = load("include = 'a.toml'", "2");
  CHECK(first.digest() != other.digest());
  CHECK_FALSE(first.saysTheSameAs(other));
  folder.write("a.toml", "a = '${EDGE_X}' # moved");
  CHECK(first.digest() != load("include = 'a.toml'", "1").digest());
  CHECK(first.saysTheSameAs(load("include = 'a.toml'", "1")));
}

}  // namespace
}  // namespace edge
