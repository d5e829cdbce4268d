#include "transport/epcis/uri.h"

#include <doctest/doctest.h>

#include <string>

namespace edge::epcis {
namespace {

TEST_CASE("URIs are told from other text") {
  for (const std::string uri :
       {"a:b", "urn:epc:id:sgtin:1.2.a%2Fb", "ni:///sha-256;df7b?ver=CBV2.0", "geo:50.9,6.9",
        "https://user:pw@example.com:8080/a?b=c/d#e?", "http://[2001:db8::1]:80/",
        "http://[::1]"}) {
    CAPTURE(uri);
    CHECK(isUri(uri));
  }
  for (const std::string text :
       {"", ":", "dock", "dock:", "1a:b", "a_b:c", "a:b c", "a:\"", "a:\\", "a:é", "a:%", "a:%2",
        "a:%2G", "a:b#c#d", "a:[1]", "http://host:port/", "http://a@b@c/", "http://[nowhere]/",
        "http://a:1:2/"}) {
    CAPTURE(text);
    CHECK(!isUri(text));
  }
}

}  // namespace
}  // namespace edge::epcis
