#include "net/secret.h"

#include <cstdlib>

#include "tests/support/support.h"

namespace edge::net {
namespace {

TEST_CASE("a secret is read from its file at each use, without the line break") {
  const test::TempFolder folder;
  const auto site = Setting::parse("token_file = 'token'", (folder.path() / "site.toml").string());
  const Secret secret = Secret::from(site, "token").value();
  folder.write("token", "\xEF\xBB\xBFopen sesame\r\n");
  CHECK(secret.read() == "open sesame");
  CHECK(secret.matches("open sesame"));
  for (const char* wrong : {"", "open", "open sesame ", "Open sesame"}) {
    CHECK_FALSE(secret.matches(wrong));
  }
  folder.write("token", "changed");
  CHECK(secret.matches("changed"));
  folder.write("token", "\n");
  CHECK_THROWS_AS(secret.matches(""), Error);
}

TEST_CASE("a secret's variable is not named, as it may be the secret itself") {
  const Secret secret = Secret::from(Setting::parse("token_env = 'EDGE_S3'"), "token").value();
  CHECK(test::errorOf([&] { secret.read(); }) ==
        "the variable that token_env names holds no token, or one of over 65535 bytes");
  setenv("EDGE_S3", "value", 1);
  CHECK(secret.read() == "value");
  unsetenv("EDGE_S3");
}

TEST_CASE("a secret is in one place or in none") {
  CHECK_FALSE(Secret::from(Setting::parse(""), "token"));
  CHECK(test::errorOf([] {
          Secret::from(Setting::parse("token_file = 'a'\ntoken_env = 'B'"), "token");
        }) == "site.toml:2:13: token_env: cannot be used together with token_file");
}

}  // namespace
}  // namespace edge::net
