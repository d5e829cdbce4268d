#include "transport/capture/answers.h"

#include "core/random.h"
#include "tests/support/support.h"

namespace edge::transport::capture {
namespace {

using Verdict = Answer::Verdict;

Verdict verdictOnPost(int status, const std::string& body = "", bool known = true) {
  return answerToPost({status, {}, body}, known).verdict;
}

Answer failedJob(const std::string& rest) {
  return answerToPoll({200, {}, R"({"running":false,"success":false,)" + rest + "}"});
}

TEST_CASE("only a repository's word settles an event") {
  CHECK(verdictOnPost(201) == Verdict::kStored);
  CHECK(verdictOnPost(202) == Verdict::kPending);
  CHECK(verdictOnPost(200) == Verdict::kStored);
  CHECK(verdictOnPost(200, R"({"running":true,"success":true})") == Verdict::kPending);
  CHECK(verdictOnPost(400) == Verdict::kRefused);
  CHECK(verdictOnPost(409) == Verdict::kAlreadyStored);
  CHECK(verdictOnPost(400, R"({"type":"x:CaptureLimitExceededException"})") == Verdict::kTooLarge);
  CHECK(verdictOnPost(400, R"({"type":"x:SecurityException"})") == Verdict::kTryLater);
  for (const int status : {200, 204, 400, 409, 422}) {
    CHECK(verdictOnPost(status, "", false) == Verdict::kTryLater);
  }
  for (const int status : {302, 401, 403, 404, 406, 415, 429, 500, 503}) {
    CHECK(verdictOnPost(status, R"({"type":"x:ValidationException"})") == Verdict::kTryLater);
  }
}

TEST_CASE("a failed job is judged by all its errors") {
  CHECK(failedJob(R"("errors":[{"status":409}])").verdict == Verdict::kAlreadyStored);
  CHECK(failedJob(R"("errors":[{"status":409},{"status":400}])").verdict == Verdict::kRefused);
  CHECK(failedJob(R"("errors":[{"status":500},{"status":400}])").verdict == Verdict::kTryLater);
  CHECK(failedJob(R"("errors":["a",{"title":"b","detail":"c"}])").reason ==
        "the capture job failed: a; b: c");
  CHECK(failedJob(R"("errorFile":"http://h/log")").reason.ends_with("see http://h/log"));
}

TEST_CASE("a server's words become one short line") {
  CHECK(describe({500, {}, "a\r\n\x1B b\xC3\xA9\xFF\n"}) == "HTTP 500: a b??");
  CHECK(describe({500, {}, std::string(100'000, '[')}).size() < 600);
}

TEST_CASE("Retry-After is seconds or a date, and is bounded") {
  const auto pause = [](const std::string& value) {
    const Response busy{503, {{"Retry-After", value}, {"Date", "Mon, 02 Mar 2026 08:00:00 GMT"}}};
    return askedPause(busy, {});
  };
  CHECK(pause("7") == 7s);
  CHECK(pause("Mon, 02 Mar 2026 08:01:30 GMT") == 90s);
  CHECK(pause("999999") == 1h);
  for (const char* useless : {"-1", "soon", "Sun, 01 Mar 2026 08:00:00 GMT"})
    CHECK(pause(useless) == 0s);
}

TEST_CASE("an event is found only as an eventID") {
  CHECK(holdsEvent({200, {}, R"({"a":[{"eventID":"urn:x"}]})"}, {"urn:x"}));
  CHECK_FALSE(holdsEvent({200, {}, R"({"asked":"urn:x","a":[{"eventID":"urn:y"}]})"}, {"urn:x"}));
  CHECK_FALSE(holdsEvent({404, {}, R"({"eventID":"urn:x"})"}, {"urn:x"}));
}

TEST_CASE("an event does not stand for its retraction") {
  const EventMark retraction{"urn:x", true};
  CHECK_FALSE(holdsEvent({200, {}, R"([{"eventID":"urn:x"}])"}, retraction));
  CHECK(holdsEvent({200, {}, R"([{"eventID":"urn:x","errorDeclaration":{}}])"}, retraction));
}

TEST_CASE("damage to a failed job never makes it a stored one") {
  const std::string good =
      R"({"running":false,"success":false,"errors":[{"type":"t","status":400,"title":[]},7]})";
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string body = good;
    const auto at =
        static_cast<std::size_t>(random.between(0.0, 0.999) * static_cast<double>(body.size()));
    body[at] = static_cast<char>(static_cast<int>(random.between(0.0, 255.0)));
    CHECK(answerToPoll({200, {}, body}).verdict != Verdict::kStored);
  }
}

}  // namespace
}  // namespace edge::transport::capture
