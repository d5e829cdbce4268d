#include "net/mqtt_broker.h"

#include <cstdlib>

#include "net/mqtt_connection.h"
#include "tests/support/support.h"

namespace edge::net {
namespace {

MqttBroker brokerFrom(const std::string& keys, const std::filesystem::path& folder = "") {
  return MqttBroker::from(Setting::parse("[b]\n" + keys, folder / "site.toml")["b"], "default-id");
}

MqttBroker brokerAt(const std::string& url) { return brokerFrom("url = '" + url + "'"); }

TEST_CASE("a broker's URL gives its address, with the scheme's usual port") {
  CHECK(brokerAt("mqtt://broker").url() == "mqtt://broker:1883");
  CHECK(brokerAt("mqtts://a-b.example").url() == "mqtts://a-b.example:8883");
  CHECK(brokerAt("MQTT://127.0.0.1:65535/").url() == "mqtt://127.0.0.1:65535");
  CHECK(brokerAt("mqtt://[::1]").address == "[::1]:1883");
  CHECK(brokerAt("mqtt://[::1]:99").address == "[::1]:99");
}

TEST_CASE("a bad broker URL is refused at its line, and not repeated") {
  for (const char* url : {"secret:1883", "tcp://secret", "mqtt://", "mqtt://secret:", "mqtt://:1",
                          "mqtt://secret:0", "mqtt://secret:65536", "mqtt://secret/topic",
                          "mqtt://me:secret@broker", "mqtt://::1", "mqtt://se cret", "mqtt://[]"}) {
    const std::string error = test::errorOf([url] { brokerAt(url); });
    CAPTURE(error);
    CHECK(error.starts_with("site.toml:2:7: b.url: must "));
    CHECK(error.find("secret") == std::string::npos);
  }
}

TEST_CASE("broker keys that would have no effect are refused") {
  const auto errorFor = [](const std::string& keys) {
    return test::errorOf([&] { brokerFrom(keys); });
  };
  CHECK(errorFor("url = 'mqtt://b'\nca_file = 'ca.pem'")
            .ends_with("b.ca_file: needs a url that starts with mqtts://"));
  CHECK(errorFor("url = 'mqtts://b'\nkey_file = 'k.pem'").ends_with("needs a cert_file"));
  CHECK(errorFor("url = 'mqtt://b'\npassword_env = 'P'").ends_with("needs a username"));
  CHECK(errorFor("url = 'mqtt://b'\nusername = 'u'\npassword_env = 'P'\npassword_file = 'p'")
            .ends_with("cannot be used together with password_file"));
}

TEST_CASE("MQTT 5 is spoken unless the site file says 3.1.1") {
  CHECK(brokerAt("mqtt://b").version == MqttBroker::Version::k5);
  CHECK(brokerFrom("url = 'mqtt://b'\nmqtt_version = '3.1.1'").version ==
        MqttBroker::Version::k311);
  CHECK(test::errorOf([] {
          brokerFrom("url = 'mqtt://b'\nmqtt_version = 4");
        }).ends_with(R"(must be "5" or "3.1.1", in quotes)"));
}

TEST_CASE("a wildcard in a topic filter takes up a whole level") {
  for (const char* good : {"#", "+", "a/+/b/#", "/a//b", "$share/g/a b"}) {
    CHECK(MqttConnection::isTopicFilter(good));
  }
  for (const char* bad : {"", "a#", "#/a", "a/+b", "a+/b", "a\nb"}) {
    CHECK_FALSE(MqttConnection::isTopicFilter(bad));
  }
}

TEST_CASE("a password file may end or start as editors leave it") {
  const test::TempFolder folder;
  const MqttBroker broker =
      brokerFrom("url = 'mqtt://b'\nusername = 'u'\npassword_file = 'pw'", folder.path());
  CHECK(test::errorOf([&] { broker.checkCredentials(); }).find("pw") != std::string::npos);
  for (const char* saved : {" a b ", " a b \n", " a b \r\n\r\n", "\xEF\xBB\xBF a b "}) {
    folder.write("pw", saved);
    CHECK(broker.password->read() == " a b ");
  }
  folder.write("pw", "\n");
  CHECK(test::errorOf([&] { broker.password->read(); }).find("no password") != std::string::npos);
}

TEST_CASE("a password may come from the environment") {
  const MqttBroker broker =
      brokerFrom("url = 'mqtt://b'\nusername = 'u'\npassword_env = 'EDGE_PW'");
  CHECK(test::errorOf([&] {
          broker.password->read();
        }).starts_with("the variable that password_env"));
  ::setenv("EDGE_PW", "open sesame", 1);
  CHECK(broker.password->read() == "open sesame");
  ::unsetenv("EDGE_PW");
}

TEST_CASE("a certificate file that OpenSSL could not use is named before connecting") {
  const test::TempFolder folder;
  const MqttBroker broker = brokerFrom("url = 'mqtts://b'\ncert_file = 'me.pem'", folder.path());
  const auto check = [&] { broker.checkCredentials(); };
  folder.write("me.pem", "\x30\x82\x01");
  CHECK(test::errorOf(check).ends_with("me.pem: holds no usable certificate in PEM format"));
}

}  // namespace
}  // namespace edge::net
