#include "net/tls_context.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <new>

#include "core/source_file.h"

namespace edge::net {
namespace {

/// `load` gives 1 for success, as OpenSSL's functions do.
template <typename Load>
void loadPemFile(const std::filesystem::path& file, std::string_view fault, Load load) {
  if (load(file.c_str()) == 1) return;
  ERR_clear_error();
  // Says better than OpenSSL why a file cannot be read at all.
  loadSource(file);
  throw Error(fmt::format("{}: {}", file.string(), fault));
}

}  // namespace

TlsContext makeTlsContext(const TlsSettings& settings) {
  TlsContext owner(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX* context = owner.get();
  if (context == nullptr) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // A context serves one connection, so no session could be resumed.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_num_tickets(context, 0);
  // Else OpenSSL would ask for a passphrase on the terminal, and wait.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  // Lets ca_file hold a device's own certificate, whoever signed it.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);

  constexpr std::string_view kNoCertificate = "holds no usable certificate in PEM format";
  if (!settings.ca_file.empty()) {
    loadPemFile(settings.ca_file, kNoCertificate,
                [&](const char* file) { return SSL_CTX_load_verify_file(context, file); });
  }
  if (settings.cert_file.empty()) return owner;
  loadPemFile(settings.cert_file, kNoCertificate,
              [&](const char* file) { return SSL_CTX_use_certificate_chain_file(context, file); });
  loadPemFile(settings.key_file.empty() ? settings.cert_file : settings.key_file,
              "must hold the certificate's key, in PEM format and without a passphrase",
              [&](const char* file) {
                if (SSL_CTX_use_PrivateKey_file(context, file, SSL_FILETYPE_PEM) != 1) return 0;
                return SSL_CTX_check_private_key(context);
              });
  return owner;
}

void expectServerName(SSL& session, const std::string& name) {
  X509_VERIFY_PARAM* checks = SSL_get0_param(&session);
  const std::string without_interface = name.substr(0, name.find('%'));
  if (X509_VERIFY_PARAM_set1_ip_asc(checks, without_interface.c_str()) == 1) return;
  if (X509_VERIFY_PARAM_set1_host(checks, name.data(), name.size()) != 1 ||
      SSL_set_tlsext_host_name(&session, name.c_str()) != 1) {
    throw Error(fmt::format("{} cannot be the name on a certificate", quote(name)));
  }
}

std::string certificateFault(const SSL& session) {
  const auto result = SSL_get_verify_result(&session);
  return result == X509_V_OK ? "" : X509_verify_cert_error_string(result);
}

}  // namespace edge::net
