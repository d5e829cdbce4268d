#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "net/tls_settings.h"

/// The calls to OpenSSL behind TcpConnection.
namespace edge::net {

using TlsContext = std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)>;

/// With the files of `settings` loaded. Throws Error, naming the file.
TlsContext makeTlsContext(const TlsSettings& settings);

/// Makes the handshake fail unless the server's certificate is for `name`, a host or an IP address.
void expectServerName(SSL& session, const std::string& name);

/// Why the peer's certificate was refused, or "" if it was not.
std::string certificateFault(const SSL& session);

}  // namespace edge::net
