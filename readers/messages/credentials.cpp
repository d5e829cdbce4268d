#include "readers/messages/credentials.h"

#include "net/http_message.h"

namespace edge::readers::messages {

std::optional<Credentials> Credentials::from(const Setting& table) {
  const auto password = net::Secret::from(table, "password");
  const auto token = net::Secret::from(table, "token");
  const Setting username = table["username"];
  if (password && token) table.fail("give either a password or a token");
  if (password && !username) table.fail("a password needs a username");
  if (username && !password) username.fail("needs password_file or password_env");
  if (!password && !token) return {};

  Credentials credentials;
  credentials.secret_ = password ? *password : *token;
  if (username) credentials.username_ = username.text();
  return credentials;
}

std::string Credentials::authorization() const {
  return username_ ? net::basicAuthorization(*username_, secret_.read())
                   : net::bearerAuthorization(secret_.read());
}

}  // namespace edge::readers::messages
