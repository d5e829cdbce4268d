#include "readers/messages/webhook_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <future>
#include <utility>

#include "core/clock.h"
#include "readers/link/endpoint.h"
#include "readers/messages/credentials.h"
#include "readers/messages/webhook_port.h"

namespace edge::readers::messages {
namespace {

using net::HttpResponse;

/// Carries requests from the server's threads to the driver's, and the answers back.
class Mailbox final : public WebhookPort::Route {
 public:
  struct Letter {
    /// Its thread waits for the answer, which keeps the body alive.
    std::string_view body;
    std::promise<HttpResponse> answer;
  };
  struct Mail {
    std::vector<Letter> letters;
    Batch refusals;
  };

  Mailbox(std::optional<Credentials> credentials, std::vector<std::string> peers)
      : credentials_(std::move(credentials)), peers_(std::move(peers)) {}

  std::optional<HttpResponse> screen(const net::HttpRequest& request) override {
    const auto refuse = [&](const char* reason, int status, std::string_view why) {
      noteRefusal(reason, fmt::format("refused a request from {}: {}", request.peer.host, why));
      return HttpResponse::text(status, why);
    };
    if (!peers_.empty() && std::ranges::count(peers_, request.peer.host) == 0) {
      return refuse("unauthorized", 403, "not an allowed peer");
    }
    const std::string_view given = request.headers.find("Authorization").value_or("");
    if (credentials_ && !net::isSameAuthorization(given, credentials_->authorization())) {
      HttpResponse response = refuse("unauthorized", 401, "wrong or missing credentials");
      response.headers.add("WWW-Authenticate", credentials_->challenge());
      return response;
    }
    // Any page that a browser on this machine shows could otherwise post to loopback.
    if (!credentials_ && request.headers.find("Origin")) {
      return refuse("unauthorized", 403, "a web page may post only to a webhook with a secret");
    }
    if (request.method == "POST" || request.method == "PUT") return {};
    HttpResponse response = refuse("bad_request", 405, "use POST");
    response.headers.add("Allow", "POST, PUT");
    return response;
  }

  HttpResponse take(const net::HttpRequest& request) override {
    std::future<HttpResponse> answer;
    {
      const std::scoped_lock lock(mutex_);
      if (!closed_) answer = mail_.letters.emplace_back(Letter{request.body}).answer.get_future();
    }
    arrived_.notify_one();
    try {
      if (answer.valid()) return answer.get();
    } catch (const std::future_error&) {  // NOLINT(bugprone-empty-catch): the letter was discarded
    }
    return HttpResponse::text(503, "stopping; try again");
  }

  void noteRefusal(const char* reason, const std::string& why) override {
    const std::scoped_lock lock(mutex_);
    mail_.refusals.drop(reason, why);
  }

  Mail collect(Duration patience, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, stop, patience, [this] { return !mail_.letters.empty(); });
    return std::exchange(mail_, {});
  }

  /// What waits, and what comes later, is told to try again.
  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    mail_ = {};
  }

 private:
  const std::optional<Credentials> credentials_;
  const std::vector<std::string> peers_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  Mail mail_;
  bool closed_ = false;
};

/// A mailbox's place on a port.
class Posting {
 public:
  Posting(std::shared_ptr<WebhookPort> port, std::string path, std::shared_ptr<Mailbox> mailbox)
      : port_(std::move(port)), path_(std::move(path)), mailbox_(std::move(mailbox)) {
    port_->add(path_, mailbox_);
  }
  Posting(const Posting&) = delete;
  Posting& operator=(const Posting&) = delete;
  ~Posting() {
    port_->remove(path_);
    mailbox_->close();
  }

 private:
  std::shared_ptr<WebhookPort> port_;
  std::string path_;
  std::shared_ptr<Mailbox> mailbox_;
};

class WebhookSource final : public Source {
 public:
  explicit WebhookSource(const Setting& table)
      : listen_(std::get<link::Listen>(link::parseEndpoint(table, {}))),
        path_(table["path"] ? table["path"].text() : "/" + table.name()),
        credentials_(Credentials::from(table)),
        claim_(Claim::ofPort(table, listen_.address)) {
    if (listen_.address.port == 0) table["listen"].fail("needs a port from 1 to 65535");
    if (!path_.starts_with('/') || path_.find_first_of("?#%") != std::string::npos) {
      table["path"].fail("must start with / and have no ?, # or %");
    }
    claim_.terms = "webhook\n" + WebhookPort::filesOf(listen_.tls);
    claim_.parts = {std::string(WebhookPort::withoutLastSlash(path_))};
    claim_.remedy =
        "webhooks share a port only with each other, given the same listen and files for TLS, and "
        "a path each";
  }

  std::vector<Claim> claims() const override { return {claim_}; }

  std::string where() const override {
    return fmt::format("POST {}://{}{}", listen_.tls ? "https" : "http", listen_.address.text(),
                       path_);
  }

  void serve(Session& session, const Deliver& deliver, const std::stop_token& stop) override {
    // A secret that cannot be read should show as the reader's health, not as a stream of 500s.
    if (credentials_) credentials_->authorization();
    const auto mailbox = std::make_shared<Mailbox>(credentials_, listen_.peers);
    const Posting posting(WebhookPort::open(listen_.address, listen_.tls), path_, mailbox);
    session.onLinkUp(currentTime());
    deliver();
    while (!stop.stop_requested()) {
      Mailbox::Mail mail = mailbox->collect(kTick, stop);
      for (const auto& [reason, why, count] : mail.refusals.dropped) {
        session.drop(currentTime(), reason, count, why);
      }
      for (Mailbox::Letter& letter : mail.letters) {
        const auto refusal = session.receive({letter.body}, currentTime());
        if (!refusal) deliver();
        letter.answer.set_value(refusal ? HttpResponse::text(400, *refusal) : HttpResponse());
      }
      if (mail.letters.empty()) deliver();
    }
  }

 private:
  link::Listen listen_;
  std::string path_;
  std::optional<Credentials> credentials_;
  Claim claim_;
};

}  // namespace

std::unique_ptr<Source> makeWebhookSource(const Setting& table) {
  return std::make_unique<WebhookSource>(table);
}

}  // namespace edge::readers::messages
