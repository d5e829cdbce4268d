#include "net/tls_settings.h"

#include <fmt/core.h>

#include "net/tls_context.h"

namespace edge::net {
namespace {

TlsSettings readTlsFiles(const Setting& table) {
  TlsSettings tls;
  if (const Setting given = table["ca_file"]) tls.ca_file = given.path();
  if (const Setting given = table["cert_file"]) tls.cert_file = given.path();
  if (const Setting given = table["key_file"]) {
    if (!table["cert_file"]) given.fail("needs a cert_file");
    tls.key_file = given.path();
  }
  for (const std::string_view key : TlsSettings::kServerKeys) {
    // An empty ca_file must not quietly turn the check of clients off.
    if (table[key] && table[key].text().empty()) table[key].fail("must not be empty");
  }
  return tls;
}

}  // namespace

std::optional<TlsSettings> TlsSettings::forClient(const Setting& table, bool wanted,
                                                  std::string_view switch_on) {
  if (!wanted) {
    for (const std::string_view key : kClientKeys) {
      if (table[key]) table[key].fail(fmt::format("needs {}", switch_on));
    }
    return std::nullopt;
  }
  TlsSettings tls = readTlsFiles(table);
  if (const Setting given = table["server_name"]) tls.server_name = given.text();
  return tls;
}

std::optional<TlsSettings> TlsSettings::forServer(const Setting& table) {
  TlsSettings tls = readTlsFiles(table);
  if (table["cert_file"]) return tls;
  if (table["ca_file"]) table["ca_file"].fail("needs a cert_file, which turns TLS on");
  return std::nullopt;
}

void TlsSettings::checkFiles() const { makeTlsContext(*this); }

}  // namespace edge::net
