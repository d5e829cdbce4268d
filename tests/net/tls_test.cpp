#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <thread>
#include <vector>

#include "core/clock.h"
#include "net/tcp.h"
#include "net/tls_settings.h"
#include "tests/support/support.h"

namespace edge::net {
namespace {

/// Self-signed certificates for 127.0.0.1, made once with the openssl command.
std::filesystem::path pemOf(const std::string& name, const char* extension = ".pem") {
  static const test::TempFolder folder;
  const std::string stem = (folder.path() / name).string();
  if (!std::filesystem::exists(stem + ".pem")) {
    const std::string command = fmt::format(
        "openssl req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 "
        "-subj /CN={0} -addext subjectAltName=IP:127.0.0.1,DNS:{0}.invalid "
        "-out '{1}.pem' -keyout '{1}.key' 2>/dev/null",
        name, stem);
    REQUIRE(std::system(command.c_str()) == 0);  // NOLINT(cert-env33-c)
  }
  return stem + extension;
}

TlsSettings tlsEnd(const std::string& own, const std::string& trusted) {
  TlsSettings tls;
  if (!trusted.empty()) tls.ca_file = pemOf(trusted);
  if (!own.empty()) tls.cert_file = pemOf(own);
  if (!own.empty()) tls.key_file = pemOf(own, ".key");
  return tls;
}

std::string tcpErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const TcpError& error) {
    return error.what();
  }
  return "";
}

struct TlsPair {
  explicit TlsPair(const std::string& dial = "127.0.0.1") {
    client.connect({dial, listener.port()}, deadline, {});
    REQUIRE(listener.accept(server, deadline, {}));
  }

  TlsPair& shake(const TlsSettings& as_client, const TlsSettings& as_server) {
    const std::jthread serving([&] {
      server_fault = tcpErrorOf([&] { server.startTlsAsServer(as_server, deadline, {}); });
    });
    client_fault = tcpErrorOf([&] { client.startTlsAsClient(as_client, deadline, {}); });
    return *this;
  }

  Time deadline = currentTime() + 60s;
  TcpListener listener{{"127.0.0.1", 0}};
  TcpConnection client;
  TcpConnection server;
  std::string client_fault;
  std::string server_fault;
};

TEST_CASE("bytes cross TLS whole, though reads keep timing out") {
  TlsPair pair;
  pair.shake(tlsEnd("agent", "dock"), tlsEnd("dock", "agent"));
  REQUIRE(pair.client_fault + pair.server_fault == "");
  CHECK(pair.server.peer().host == "127.0.0.1");
  CHECK(pair.client.peer().port == pair.listener.port());

  std::vector<std::uint8_t> sent(300'000);
  for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = static_cast<std::uint8_t>(i % 251);
  std::array<std::uint8_t, 5000> buffer{};
  CHECK(pair.server.read(buffer, currentTime() + 5ms) == 0);
  const std::jthread writer([&] {
    pair.client.write(sent, pair.deadline, {});
    pair.client.close();
  });
  std::vector<std::uint8_t> received;
  CHECK(tcpErrorOf([&] {
          while (currentTime() < pair.deadline) {
            const auto part = std::span(buffer).first(pair.server.read(buffer, kLongAgo));
            received.insert(received.end(), part.begin(), part.end());
          }
        }) == "connection closed by peer");
  CHECK(received == sent);
}

TEST_CASE("a server must be trusted, and be the host that was dialled") {
  const TlsSettings dock = tlsEnd("dock", "");
  const std::string refused = "the peer's certificate is refused: ";
  CHECK(TlsPair().shake(tlsEnd("", "agent"), dock).client_fault ==
        refused + "self-signed certificate");
  CHECK(TlsPair().shake({}, dock).client_fault == refused + "self-signed certificate");
  TlsSettings client = tlsEnd("", "dock");
  CHECK(TlsPair("localhost").shake(client, dock).client_fault == refused + "hostname mismatch");
  client.server_name = "dock.invalid";
  CHECK(TlsPair("localhost").shake(client, dock).client_fault == "");
  client.server_name = "127.0.0.2";
  CHECK(TlsPair().shake(client, dock).client_fault == refused + "IP address mismatch");
}

TEST_CASE("a server with a ca_file demands a certificate from it") {
  const TlsSettings dock = tlsEnd("dock", "agent");
  CHECK(TlsPair().shake(tlsEnd("", "dock"), dock).server_fault ==
        "TLS failed: peer did not return a certificate");
  CHECK(TlsPair().shake(tlsEnd("dock", "dock"), dock).server_fault ==
        "the peer's certificate is refused: self-signed certificate");
}

TEST_CASE("a handshake with a silent peer ends at its deadline, or at a stop") {
  CHECK(tcpErrorOf([] { TlsPair().client.startTlsAsClient({}, currentTime() + 20ms, {}); }) ==
        "timed out in the TLS handshake");
  TlsPair pair;
  const TlsSettings dock = tlsEnd("dock", "");
  const std::jthread serving([&](const std::stop_token& stop) {
    CHECK_THROWS_AS(pair.server.startTlsAsServer(dock, kNever, stop), TcpError);
  });
}

TEST_CASE("a faulty file for TLS is named") {
  TlsSettings tls = tlsEnd("dock", "");
  tls.key_file = pemOf("agent", ".key");
  const auto fault = [&] { return test::errorOf([&] { tls.checkFiles(); }); };
  CHECK(fault().starts_with(tls.key_file.string() + ": must hold the certificate's key"));
  tls.ca_file = tls.key_file;
  CHECK(fault() == tls.ca_file.string() + ": holds no usable certificate in PEM format");
}

TEST_CASE("keys for TLS are refused where they would do nothing") {
  const Setting table = Setting::parse("ca_file = 'ca.pem'");
  CHECK(test::errorOf([&] { TlsSettings::forClient(table, false, "tls = true"); }) ==
        "site.toml:1:11: ca_file: needs tls = true");
  CHECK(test::errorOf([&] { TlsSettings::forServer(table); }) ==
        "site.toml:1:11: ca_file: needs a cert_file, which turns TLS on");
  CHECK_FALSE(TlsSettings::forServer(Setting::parse("")));
}

}  // namespace
}  // namespace edge::net
