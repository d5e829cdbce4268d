#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "core/time.h"
#include "net/http_client.h"

/// What the responses of an EPCIS 2.0 repository mean. Nothing here does I/O.
namespace edge::transport::capture {

using Response = net::HttpClient::Response;

/// What became of one document.
struct Answer {
  enum class Verdict {
    kStored,
    /// Received, and its job has not ended.
    kPending,
    /// For its content: sending it again would not help.
    kRefused,
    kAlreadyStored,
    kTooLarge,
    /// Nothing is known to be wrong with the document.
    kTryLater,
  };

  Verdict verdict = Verdict::kStored;
  /// The server's own words, on one short line; "" when it is stored or pending.
  std::string reason;
};

/// What a server says that it takes in one document.
struct Announced {
  std::optional<std::size_t> events;
  std::optional<std::size_t> bytes;
};

/// What to look for in a repository. A retraction has the id of the event that it retracts.
struct EventMark {
  std::string id;
  bool retracts = false;
};

Announced announcedLimits(const Response& response);

/// True if its headers or its problem report show that an EPCIS repository sent it.
bool isFromRepository(const Response& response);

/// Reads the response to `POST /capture`. A login page says 200 to anything and another service
/// 400, so neither settles an event unless the server is `known` to be a repository.
Answer answerToPost(const Response& response, bool known);

/// Reads the response to `GET /capture/{id}`.
Answer answerToPoll(const Response& response);

/// The `captureID` in its body, or "".
std::string jobIdIn(const Response& response);

/// Whether the response to `GET /events/{id}` holds that event.
bool holdsEvent(const Response& response, const EventMark& event);

/// True if it says that the server, or a proxy before it, cannot answer just now.
bool tellsOfOutage(const Response& response);

/// The status, and the server's reason if it gave one.
std::string describe(const Response& response);

/// From Retry-After, at most an hour; zero without one. `now` is UTC.
Duration askedPause(const Response& response, Time now);

}  // namespace edge::transport::capture
