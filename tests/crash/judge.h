#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "store/address.h"
#include "store/batch.h"
#include "tests/crash/twin.h"
#include "transport/window.h"

namespace edge::crash {

/// A promise was broken. The text starts with which, and a colon.
class Violation : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// A batch, and now and then the state of the agent's rules when it was taken.
struct Offer {
  store::Batch batch;
  std::optional<std::string> state;
};

/// Watches from outside, and outlives every crash. Each call may throw Violation.
class Judge {
 public:
  Judge(const Site& site, std::vector<Place> places) : twin_(site, std::move(places)) {}

  /// From here until onCommitted(), a crash may leave all of them stored, or none.
  void onCommitting(std::vector<Offer> offers) { in_doubt_ = std::move(offers); }
  void onCommitted();

  /// Once the store is open, it looks there to see what became of the commit that was under way.
  void onStarted(const store::Address& address);

  void onArrival(const std::string& uplink, const transport::Parcel& parcel);
  /// A receiver will never take messages of this name.
  void onRefusal(const std::string& uplink, const std::string& name) {
    refused_[uplink].insert(name);
  }

  /// When the agent has had every chance to deliver.
  void close(const store::Address& address, std::span<const std::string> uplinks) const;

  const std::vector<Message>& committed() const { return committed_; }
  std::int64_t repeats() const { return repeats_; }

 private:
  /// Gives each id the number of its first appearance, so that two runs can be compared.
  class IdNumbers {
   public:
    std::string withoutIds(std::string body);

   private:
    std::map<std::string, std::size_t> numbers_;
  };

  void follow(const Offer& offer);
  void checkWhereabouts(const Message& message);
  void onArrival(const std::string& uplink, const std::string& name, std::string_view body);
  /// The next message from `place` on that the uplink should get.
  std::size_t nextDue(const std::string& uplink, std::size_t place) const;

  Twin twin_;
  IdNumbers agents_ids_;
  IdNumbers twins_ids_;
  std::vector<Offer> in_doubt_;
  std::int64_t journal_bytes_ = 0;
  std::vector<Message> committed_;
  /// Where in `committed_` each body is.
  std::map<std::string, std::size_t, std::less<>> places_;
  /// By EPC.
  std::map<std::string, std::string> zones_;
  /// By uplink: one past the newest message that has arrived.
  std::map<std::string, std::size_t> reached_;
  std::map<std::string, std::set<std::string>> refused_;
  std::int64_t repeats_ = 0;
};

}  // namespace edge::crash
