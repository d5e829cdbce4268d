#include <fmt/core.h>

#include <array>
#include <atomic>
#include <thread>

#include "core/clock.h"
#include "net/http_client.h"
#include "net/http_server.h"
#include "net/tcp.h"
#include "tests/support/eventually.h"
#include "tests/support/support.h"

namespace edge::net {
namespace {

Time inGoodTime() { return currentTime() + 30s; }

HttpResponse echo(const HttpRequest& request) {
  std::string seen = fmt::format("{} {}", request.method, request.path);
  for (const auto& [name, value] : request.query) seen += fmt::format(" {}={}", name, value);
  return {.headers = {{"Peer-Port", std::to_string(request.peer.port)}},
          .body = fmt::format("{} [{}]", seen, request.body)};
}

HttpUrl localUrl(std::uint16_t port, std::string_view target = "/") {
  return HttpUrl::parse(fmt::format("http://127.0.0.1:{}{}", port, target));
}

/// One end of a connection, for bytes that our own client or server would not send.
struct RawPeer {
  RawPeer() = default;
  explicit RawPeer(const HttpServer& server) {
    connection.connect({"127.0.0.1", server.port()}, inGoodTime(), {});
  }

  void send(std::string_view text) {
    connection.write({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()},
                     inGoodTime(), {});
  }

  /// All that comes until it holds `end`, or the other side closes.
  std::string until(std::string_view end) {
    std::string text;
    std::array<std::uint8_t, 4096> buffer{};
    try {
      while (text.find(end) == std::string::npos) {
        const std::size_t size = connection.read(buffer, inGoodTime());
        REQUIRE(size > 0);
        text.append(buffer.begin(), buffer.begin() + static_cast<int>(size));
      }
    } catch (const TcpError&) {
      text += "<closed>";
    }
    return text;
  }

  std::string statusFor(std::string_view request) {
    send(request);
    return until("\r\n\r\n").substr(9, 3);
  }

  TcpConnection connection;
};

/// A server that answers one request with `answer`, and closes.
struct CannedServer {
  explicit CannedServer(std::string answer)
      : url(localUrl(listener.port())), thread([this, answer = std::move(answer)] {
          RawPeer peer;
          listener.accept(peer.connection, inGoodTime(), {});
          peer.until("\r\n\r\n");
          peer.send(answer);
        }) {}

  TcpListener listener{{"127.0.0.1", 0}};
  HttpUrl url;
  std::jthread thread;
};

TEST_CASE("a URL is taken apart, and a reference is resolved against it") {
  const HttpUrl url = HttpUrl::parse("HTTPS://repo.example/epcis/capture?a=1#top");
  CHECK(url.address.port == 443);
  CHECK(url.text() == "https://repo.example/epcis/capture?a=1");
  CHECK(HttpUrl::parse("http://[::1]:8080?x").text() == "http://[::1]:8080/?x");
  CHECK(url.resolve("/jobs/1").text() == "https://repo.example/jobs/1");
  CHECK(url.resolve("capture/a:b").text() == "https://repo.example/epcis/capture/a:b");
  CHECK(url.resolve("?page=2").text() == "https://repo.example/epcis/capture?page=2");
  CHECK(url.resolve("//REPO.example/x").hasOriginOf(url));
  CHECK(!url.resolve("http://repo.example/x").hasOriginOf(url));

  const auto refusal = [](const char* text) {
    return test::errorOf([&] { HttpUrl::parse(text); });
  };
  CHECK(refusal("repo.example") == "a URL starts with http:// or https://");
  CHECK(refusal("http://me:secret@repo") == "a URL cannot hold a user name or a password");
  CHECK(refusal("http://repo/a\r\nb").starts_with("a URL cannot hold spaces"));
}

TEST_CASE("text cannot break out of a header, a path or a server-sent event") {
  CHECK(test::errorOf([] { HttpHeaders().add("Token", "a\r\nB: c"); }) ==
        "the header Token cannot hold a line break or a control character");
  CHECK(test::errorOf([] { HttpHeaders().add("A: b", "c"); }) != "no error");
  const std::string odd = "a/b?c=d&e+ %\xFF";
  const auto decoded = HttpTarget::decode("/" + percentEncode(odd) + "?q=" + percentEncode(odd));
  CHECK(decoded->path == "/" + odd);
  CHECK(decoded->query.at("q") == odd);
  CHECK(serverSentEvent("tag", "a\r\n\nevent: b") ==
        "event: tag\ndata: a\ndata: \ndata: event: b\n\n");
}

TEST_CASE("an Authorization header must match but for the case of its scheme") {
  CHECK(basicAuthorization("Aladdin", "open sesame") == "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
  CHECK(isSameAuthorization("bearer abc", bearerAuthorization("abc")));
  for (const char* wrong : {"", "Bearer ", "Bearer ABC", "Bearer abcd", "Basic  abc"}) {
    CHECK(!isSameAuthorization(wrong, bearerAuthorization("abc")));
  }
}

TEST_CASE("requests share a connection, and get a new one when the server has closed it") {
  auto server = std::make_unique<HttpServer>(HttpServerOptions(), echo);
  const std::uint16_t port = server->port();
  HttpClient client;
  const auto first = client.send({.url = localUrl(port, "/a%20b?x=1+2&y")}, inGoodTime(), {});
  CHECK(first.body == "GET /a b x=1 2 y= []");
  CHECK(client.send({.method = "HEAD", .url = localUrl(port)}, inGoodTime(), {}).body.empty());
  const HttpClient::Request patch{"PATCH", localUrl(port), {}, std::string(300'000, 'x')};
  const auto second = client.send(patch, inGoodTime(), {});
  CHECK(second.body == "PATCH / [" + patch.body + "]");
  CHECK(second.headers.find("peer-port") == first.headers.find("Peer-Port"));

  server.reset();
  server = std::make_unique<HttpServer>(HttpServerOptions{.address = {"127.0.0.1", port}}, echo);
  CHECK(client.send(patch, inGoodTime(), {}).status == 200);
}

TEST_CASE("the client takes each way of ending a body, and notices one that is cut or too long") {
  const auto outcome = [](const std::string& answer) -> std::string {
    const CannedServer server(answer);
    try {
      return HttpClient({}, 8).send({.url = server.url}, inGoodTime(), {}).body;
    } catch (const HttpError& error) {
      return error.what();
    }
  };
  const std::string ok = "HTTP/1.1 200 OK\r\n";
  CHECK(outcome(ok + "\r\nto close") == "to close");
  CHECK(outcome(ok + "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\nbc\r\n0\r\n\r\n") == "abc");
  CHECK(outcome("HTTP/1.1 100 Continue\r\n\r\n" + ok + "Content-Length: 1\r\n\r\na") == "a");
  CHECK(outcome(ok + "Content-Length: 5\r\n\r\nab") == "connection closed by peer");
  CHECK(outcome(ok + "\r\nnine long") == "a response of more than 8 bytes");
  CHECK(outcome("SSH-2.0-OpenSSH\r\n\r\n").starts_with("not valid HTTP"));
}

TEST_CASE("the client gives up at its deadline, and when stopped") {
  const TcpListener silent({"127.0.0.1", 0});
  const HttpClient::Request request{.url = localUrl(silent.port())};
  CHECK_THROWS_WITH(HttpClient().send(request, currentTime() + 20ms, {}), "timed out");

  std::stop_source source;
  const HttpServer server({}, [&](const HttpRequest& asked) {
    source.request_stop();
    test::eventually([&] { return asked.stop.stop_requested(); });
    return HttpResponse();
  });
  CHECK_THROWS_WITH(HttpClient().send({.url = localUrl(server.port())}, kNever, source.get_token()),
                    "stopped");
}

TEST_CASE("the server refuses what is past a limit without waiting for the rest") {
  std::atomic<int> refusals{0};
  const HttpServer server({.most_head_bytes = 200,
                           .most_body_bytes = 10,
                           .read_timeout = 1h,
                           .on_refusal = [&](auto&&...) { ++refusals; }},
                          echo);
  const auto status = [&](const std::string& request) {
    return RawPeer(server).statusFor(request);
  };
  const std::string post = "POST / HTTP/1.1\r\n";
  const std::string chunked = post + "Transfer-Encoding: chunked\r\n\r\n";
  CHECK(status(post + "Content-Length: 10\r\n\r\n0123456789") == "200");
  CHECK(status(post + "Content-Length: 11\r\nExpect: 100-continue\r\n\r\n") == "413");
  CHECK(status(chunked + "6\r\n012345\r\n6\r\n012345\r\n") == "413");
  CHECK(status(chunked + "1;" + std::string(300, 'x')) == "431");
  CHECK(status(post + "Long: " + std::string(300, 'x')) == "431");
  std::string many = post;
  while (many.size() < 300) many += "A: b\r\n";
  CHECK(status(many) == "431");
  CHECK(status(post + "Transfer-Encoding: gzip\r\n\r\n") == "400");
  CHECK(status(post + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n") == "400");
  CHECK(status("GET /%00 HTTP/1.1\r\n\r\n") == "400");
  CHECK(status("GET /%4 HTTP/1.1\r\n\r\n") == "400");
  CHECK(refusals == 9);

  const HttpClient::Request large{"POST", localUrl(server.port()), {}, std::string(1 << 20, 'x')};
  CHECK(HttpClient().send(large, inGoodTime(), {}).status == 413);
}

TEST_CASE("the server does not wait for ever for a slow client") {
  const HttpServer server({.read_timeout = 200ms}, echo);
  for (const char* start : {"", "GET / HT", "PUT / HTTP/1.1\r\nContent-Length: 2\r\n\r\na"}) {
    RawPeer slow(server);
    slow.send(start);
    const std::string answer = slow.until("too slow");
    // On a busy machine even the first byte may come too late.
    CHECK((answer.starts_with("HTTP/1.1 408") || answer == "<closed>"));
  }
}

TEST_CASE("the server screens a request before it asks for the body, and takes several in a row") {
  const auto screen = [](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.path == "/throw") throw HttpError("a fault of the handler's");
    if (request.path == "/open") return {};
    return HttpResponse::text(401, "no");
  };
  const HttpServer server({.screen = screen}, echo);
  const std::string rest = " HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n";
  CHECK(RawPeer(server).statusFor("POST /shut" + rest) == "401");
  CHECK(RawPeer(server).statusFor("POST /throw" + rest) == "500");
  RawPeer peer(server);
  CHECK(peer.statusFor("POST /open" + rest) == "100");
  peer.send("hiGET /open?n=2 HTTP/1.0\r\n\r\n");
  const std::string answers = peer.until("never");
  CHECK(answers.find("POST /open [hi]") != std::string::npos);
  CHECK(answers.ends_with("GET /open n=2 []<closed>"));
}

TEST_CASE("a stream arrives piece by piece, takes a place, and ends when either side leaves") {
  std::atomic<int> ended{0};
  const auto stream = [&](HttpStream& out) {
    out.write("first");
    while (out.staysOpenFor(1h)) continue;
    ++ended;
  };
  auto server = std::make_unique<HttpServer>(
      HttpServerOptions{.most_connections = 1}, [&](const HttpRequest& request) {
        return request.path == "/stream" ? HttpResponse{.stream = stream} : echo(request);
      });
  HttpClient client;
  const auto open = [&] {
    const HttpClient::Request request{.url = localUrl(server->port(), "/stream")};
    REQUIRE(test::eventually([&] {
      try {
        return client.open(request, inGoodTime(), {}).status == 200;
      } catch (const HttpError&) {
        return false;
      }
    }));
    CHECK(client.readBody(inGoodTime(), {}) == "first");
  };

  RawPeer idle(*server);
  CHECK(idle.statusFor("HEAD / HTTP/1.1\r\n\r\n") == "200");
  open();
  CHECK(idle.until("never") == "<closed>");
  CHECK(client.readBody(currentTime() + 10ms, {}) == "");
  CHECK(RawPeer(*server).until("\r\n").starts_with("HTTP/1.1 503"));

  client.close();
  CHECK(test::eventually([&] { return ended == 1; }));
  open();
  server.reset();
  CHECK(ended == 2);
  CHECK(client.readBody(inGoodTime(), {}) == std::nullopt);
}

TEST_CASE("a stream's writer learns of a client that does not read") {
  std::atomic<bool> gave_up{false};
  const HttpServer server({.write_timeout = 50ms}, [&](const HttpRequest&) {
    return HttpResponse{.stream = [&](HttpStream& out) {
      while (out.write(std::string(1 << 16, 'x'))) continue;
      gave_up = true;
    }};
  });
  RawPeer deaf(server);
  deaf.send("GET / HTTP/1.1\r\n\r\n");
  CHECK(test::eventually([&] { return gave_up.load(); }));
}

}  // namespace
}  // namespace edge::net
