#pragma once

#include "edge-agent/outbox/contents.h"

/// What the `outbox` command prints.
namespace edge::outbox {

enum class Style { kText, kJson };

/// How many messages wait for each uplink, and how many are set aside, by uplink and name.
void printSummary(Contents& contents, const store::Selection& selection, Style style);

/// One line. As JSON it holds the message too.
void printEntry(const Entry& entry, Style style);

/// The message alone, as a file uplink would write it.
void printExport(const Entry& entry);

}  // namespace edge::outbox
