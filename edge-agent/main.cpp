#include "edge-agent/commands/command_line.h"
#include "edge-agent/commands/commands.h"
#include "net/mqtt_connection.h"

int main(int argc, char** argv) {
  using namespace edge::commands;
  edge::net::MqttConnection::ignoreWebProxies();
  return edge::runCommandLine(
      argc, argv,
      {
          {"run", "Run the agent for a site", declareRun},
          {"status", "Show how a running agent is doing", declareStatus},
          {"tap", "Follow streams of a running agent", declareTap},
          {"init", "Write a new site, with starter rules", declareInit},
          {"commission", "Guide a walk test of antennas, portals and outputs", declareCommission},
          {"check", "Check a site file and its rules", declareCheck},
          {"explain", "Show the plan of each rule, and what bounds its state", declareExplain},
          {"test", "Run a site's test cases, in virtual time", declareTest},
          {"replay", "Run recordings through a site, in virtual time", declareReplay},
          {"query", "Run a SELECT or a draft rule over the history", declareQuery},
          {"export", "Write a site's rules as Flink SQL", declareExport},
          {"probe", "Show a reader's model and live reads", declareProbe},
          {"record", "Write what a site's readers see as a recording", declareRecord},
          {"outbox", "List, export, retry or discard messages in the store", declareOutbox},
          {"simulate", "Serve or record a simulated warehouse", declareSimulate},
          {"epc", "Show each spelling of an EPC", declareEpc},
      });
}
