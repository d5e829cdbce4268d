#include <algorithm>
#include <array>

#include "net/http_url.h"
#include "tests/support/damage.h"
#include "tests/support/support.h"

namespace edge::net {
namespace {

constexpr std::array<std::string_view, 16> kUrlScraps{
    "", ":", "/", "//", "?", "#", "@", "[", "]", "%", "%00", "%2F", "&", "=", "\r\n", "65536"};

bool canBreakARequest(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char byte) { return byte <= ' ' || byte > '~'; });
}

TEST_CASE("a damaged URL or reference is refused, or is safe to send and reads back as itself") {
  const std::array<std::string, 5> seeds{"https://repo.example:8443/epcis/capture?a=1#top",
                                         "http://[fe80::1%eth0]:80?x", "//other.example/jobs/1",
                                         "jobs/1?page=2", "?page=%20"};
  const HttpUrl base = HttpUrl::parse(seeds[0]);
  Random random(5);
  int taken = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string text = test::damaged(seeds[random.below(seeds.size())], kUrlScraps, random);
    CAPTURE(text);
    HttpUrl url;
    if (test::errorOf([&] { url = base.resolve(text); }) != "no error") continue;
    ++taken;
    CHECK(url.target.starts_with('/'));
    CHECK_FALSE(canBreakARequest(url.text()));
    const HttpUrl again = HttpUrl::parse(url.text());
    CHECK(again.hasOriginOf(url));
    CHECK(again.target == url.target);
  }
  CHECK(taken > 500);
  CHECK(taken < 2500);
}

TEST_CASE("a damaged request target hides no NUL, and encoded text comes back whole") {
  Random random(5);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string text = test::damaged("/tables/a%20b?since=1+h&x", kUrlScraps, random);
    CAPTURE(text);
    if (text.find('\0') != std::string::npos) continue;
    if (const auto target = HttpTarget::decode(text)) {
      CHECK(target->path.starts_with('/'));
      CHECK(target->path.find('\0') == std::string::npos);
    }
    const auto whole = HttpTarget::decode("/?q=" + percentEncode(text));
    REQUIRE(whole);
    CHECK(whole->query.at("q") == text);
  }
}

}  // namespace
}  // namespace edge::net
