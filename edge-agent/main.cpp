#include "edge-agent/commands/command_line.h"
#include "edge-agent/commands/commands.h"

int main(int argc, char** argv) {
  using namespace edge::commands;
  return edge::runCommandLine(
      argc, argv,
      {
          {"run", "Run the agent for a site", declareRun},
          {"check", "Check a site file and its rules", declareCheck},
          {"explain", "Show the plan of each rule, and what bounds its state", declareExplain},
          {"test", "Run a site's test cases, in virtual time", declareTest},
          {"replay", "Run recordings through a site, in virtual time", declareReplay},
          {"probe", "Show a reader's model and live reads", declareProbe},
          {"record", "Write what a site's readers see as a recording", declareRecord},
          {"simulate", "Serve or record a simulated warehouse", declareSimulate},
          {"epc", "Show each spelling of an EPC", declareEpc},
      });
}
