#pragma once

#include <string_view>

namespace edge::epcis {

/// True for an absolute URI by RFC 3986. Such text holds nothing that JSON must escape.
bool isUri(std::string_view text);

}  // namespace edge::epcis
