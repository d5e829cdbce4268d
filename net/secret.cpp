#include "net/secret.h"

#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <array>
#include <cstdlib>

#include "core/source_file.h"

namespace edge::net {

std::optional<Secret> Secret::from(const Setting& table, std::string_view name) {
  const Setting file = table[fmt::format("{}_file", name)];
  const Setting variable = table[fmt::format("{}_env", name)];
  if (!file && !variable) return std::nullopt;
  if (file && variable) variable.fail(fmt::format("cannot be used together with {}", file.name()));
  const Setting& given = file ? file : variable;
  if (given.text().empty()) given.fail("must not be empty");

  Secret secret;
  secret.name_ = name;
  if (file) secret.file_ = file.path();
  if (variable) secret.variable_ = variable.text();
  return secret;
}

std::string Secret::read() const {
  std::string value;
  if (!file_.empty()) {
    value = loadSource(file_)->text;
    value.erase(value.find_last_not_of("\r\n") + 1);
  } else if (const char* found = std::getenv(variable_.c_str())) {
    value = found;
  }
  if (!value.empty() && value.size() <= kLongest) return value;
  // The variable goes unnamed: a user may have put the secret itself there.
  const std::string place =
      file_.empty() ? fmt::format("the variable that {}_env names", name_) : file_.string();
  throw Error(fmt::format("{} holds no {}, or one of over {} bytes", place, name_, kLongest));
}

bool Secret::matches(std::string_view offered) const {
  return equalsInConstantTime(read(), offered);
}

bool equalsInConstantTime(std::string_view left, std::string_view right) {
  // Digests are of one length, so a wrong length does not end the comparison early.
  const auto digest = [](std::string_view text) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> made{};
    SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), made.data());
    return made;
  };
  return CRYPTO_memcmp(digest(left).data(), digest(right).data(), SHA256_DIGEST_LENGTH) == 0;
}

}  // namespace edge::net
