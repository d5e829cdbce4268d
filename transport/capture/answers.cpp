#include "transport/capture/answers.h"

#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/text.h"

namespace edge::transport::capture {
namespace {

using Body = nlohmann::json;
using Judged = Answer::Verdict;

constexpr std::size_t kLongestReason = 500;
constexpr Duration kLongestAskedPause = 1h;

Body bodyOf(const Response& response) { return Body::parse(response.body, nullptr, false); }

std::string textIn(const Body& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// A reason goes to the log and the store, so it is cut short and kept to plain ASCII.
std::string tamed(std::string_view text) {
  std::string line;
  for (const char byte : text.substr(0, kLongestReason)) {
    const auto code = static_cast<unsigned char>(byte);
    if (isContinuationByte(byte) || (code <= ' ' && line.ends_with(' '))) continue;
    line += code < ' ' ? ' ' : code > '~' ? '?' : byte;
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return text.size() > kLongestReason ? line + "..." : line;
}

/// Of an RFC 7807 report; "" for other JSON.
std::string problemText(const Body& problem) {
  const std::string title = textIn(problem, "title");
  const std::string detail = textIn(problem, "detail");
  if (title.empty() && detail.empty()) return textIn(problem, "type");
  return title.empty() || detail.empty() ? title + detail : title + ": " + detail;
}

/// Servers write the names of EPCIS's exceptions with various prefixes.
std::optional<Judged> verdictByType(const Body& problem) {
  const std::string type = textIn(problem, "type");
  if (type.ends_with("ResourceAlreadyExistsException")) return Judged::kAlreadyStored;
  if (type.ends_with("CaptureLimitExceededException")) return Judged::kTooLarge;
  if (type.ends_with("ValidationException")) return Judged::kRefused;
  if (type.ends_with("SecurityException") || type.ends_with("ImplementationException")) {
    return Judged::kTryLater;
  }
  return std::nullopt;
}

Judged verdictByStatus(std::int64_t status) {
  if (status == 400 || status == 422) return Judged::kRefused;
  if (status == 409) return Judged::kAlreadyStored;
  return status == 413 ? Judged::kTooLarge : Judged::kTryLater;
}

Judged verdictOfJobError(const Body& problem) {
  if (const auto verdict = verdictByType(problem)) return *verdict;
  const auto status = problem.find("status");
  const bool stated = status != problem.end() && status->is_number_integer();
  return stated ? verdictByStatus(status->get<std::int64_t>()) : Judged::kRefused;
}

Answer answerOfFailedJob(const Body& job) {
  const auto errors = job.find("errors");
  if (errors == job.end() || !errors->is_array() || errors->empty()) {
    const std::string file = textIn(job, "errorFile");
    return {Judged::kRefused,
            "the capture job failed" + (file.empty() ? "" : tamed(": see " + file))};
  }
  std::string reasons;
  Judged verdict = verdictOfJobError(errors->front());
  for (const Body& error : *errors) {
    const Judged own = verdictOfJobError(error);
    if (own != verdict && verdict != Judged::kTryLater) {
      verdict = own == Judged::kTryLater ? own : Judged::kRefused;
    }
    if (!reasons.empty()) reasons += "; ";
    reasons += error.is_string() ? error.get<std::string>() : problemText(error);
  }
  return {verdict, "the capture job failed: " + tamed(reasons)};
}

std::optional<Answer> answerOfJob(const Body& job) {
  const auto running = job.find("running");
  const auto success = job.find("success");
  if (running == job.end() || !running->is_boolean()) return std::nullopt;
  // `success` is true while it runs, too.
  if (running->get<bool>()) return Answer{Judged::kPending};
  if (success == job.end() || !success->is_boolean()) return std::nullopt;
  return success->get<bool>() ? Answer{Judged::kStored} : answerOfFailedJob(job);
}

std::optional<std::size_t> positiveHeader(const Response& response, std::string_view name) {
  std::uint32_t number = 0;
  const std::string text(response.headers.find(name).value_or(""));
  if (!absl::SimpleAtoi(text, &number) || number == 0) return std::nullopt;
  return number;
}

std::optional<Time> dateHeader(const Response& response, std::string_view name) {
  const std::string text(response.headers.find(name).value_or(""));
  absl::Time time;
  if (!text.ends_with("GMT") ||
      !absl::ParseTime("%a, %d %b %E4Y %H:%M:%S GMT", text, &time, nullptr)) {
    return std::nullopt;
  }
  return Time(Duration(absl::ToUnixMicros(time)));
}

}  // namespace

Announced announcedLimits(const Response& response) {
  return {positiveHeader(response, "GS1-EPCIS-Capture-Limit"),
          positiveHeader(response, "GS1-EPCIS-Capture-File-Size-Limit")};
}

bool isFromRepository(const Response& response) {
  const auto is_gs1 = [](const auto& field) { return lowerCase(field.name).starts_with("gs1-"); };
  return std::ranges::any_of(response.headers, is_gs1) ||
         lowerCase(textIn(bodyOf(response), "type")).find("epcis") != std::string::npos;
}

Answer answerToPost(const Response& response, bool known) {
  const Body body = bodyOf(response);
  if (response.status / 100 == 2) {
    if (const auto job = answerOfJob(body)) return *job;
    if (response.status == 202) return {Judged::kPending};
    if (response.status == 201 || known) return {Judged::kStored};
  }
  Judged verdict = verdictByStatus(response.status);
  if (verdict != Judged::kTryLater) verdict = verdictByType(body).value_or(verdict);
  if (response.headers.find("WWW-Authenticate")) return {Judged::kTryLater, describe(response)};
  // A proxy has its own limit on size, and tells of it in its own words.
  if (known || verdict == Judged::kTooLarge) return {verdict, describe(response)};
  const bool doubtful = verdict != Judged::kTryLater || response.status / 100 == 2;
  return {Judged::kTryLater,
          describe(response) + (doubtful ? " (this does not look like an EPCIS repository)" : "")};
}

Answer answerToPoll(const Response& response) {
  const auto job = response.status / 100 == 2 ? answerOfJob(bodyOf(response)) : std::nullopt;
  return job.value_or(
      Answer{Judged::kPending, "the capture job cannot be read: " + describe(response)});
}

std::string jobIdIn(const Response& response) { return textIn(bodyOf(response), "captureID"); }

bool holdsEvent(const Response& response, const EventMark& event) {
  if (response.status != 200) return false;
  // Servers differ in what they wrap the event in.
  bool found = false;
  bool retracted = false;
  bool after_key = false;
  const auto watch = [&](int /*depth*/, Body::parse_event_t what, const Body& part) {
    found = found || (after_key && part == event.id);
    retracted = retracted || (what == Body::parse_event_t::key && part == "errorDeclaration");
    after_key = what == Body::parse_event_t::key && part == "eventID";
    return true;
  };
  return !Body::parse(response.body, watch, false).is_discarded() && found &&
         (retracted || !event.retracts);
}

bool tellsOfOutage(const Response& response) {
  return response.status == 429 || (response.status >= 502 && response.status <= 504);
}

std::string describe(const Response& response) {
  std::string words = problemText(bodyOf(response));
  if (words.empty()) words = response.body;
  if (response.status / 100 == 3) words = "redirects are not followed";
  return fmt::format("HTTP {}{}{}", response.status, words.empty() ? "" : ": ", tamed(words));
}

Duration askedPause(const Response& response, Time now) {
  Duration pause = std::chrono::seconds(positiveHeader(response, "Retry-After").value_or(0));
  if (const auto until = dateHeader(response, "Retry-After")) {
    // By the server's own clock if it tells it, since a gateway's may be far out.
    pause = *until - dateHeader(response, "Date").value_or(now);
  }
  return std::clamp(pause, Duration{}, kLongestAskedPause);
}

}  // namespace edge::transport::capture
