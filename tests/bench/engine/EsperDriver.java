import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPEventService;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import com.espertech.esper.runtime.client.EPStatement;
import java.util.SplittableRandom;

/**
 * Runs one of engine-bench's queries on Esper 9, over the same uniform events.
 *
 * <p>The arguments are the query, the number of events and the number of runs. After a run to warm
 * up, each run prints its rows, its events a second, and the seconds that compiling and deploying
 * took.
 */
public class EsperDriver {
  private static final int TAGS = 10_000;
  private static final int WATCHED_TAGS = 1000;
  private static final int EVENTS_PER_MILLISECOND = 10;

  // A named window of open attempts is faster in Esper than its own pattern operators.
  private static final String ATTEMPTS =
      """
      create window Attempts#time(5 sec) (epc string);
      create index ByEpc on Attempts (epc);
      insert into Attempts select epc from Seen(zone = 'z1');
      """;
  private static final String MATCH =
      "@name('rows') on Seen(zone = '%s') b select and delete a.epc from Attempts a"
          + " where a.epc = b.epc;";

  public static class Seen {
    private final String epc;
    private final String zone;
    private final double rssi;

    Seen(String epc, String zone, double rssi) {
      this.epc = epc;
      this.zone = zone;
      this.rssi = rssi;
    }

    public String getEpc() {
      return epc;
    }

    public String getZone() {
      return zone;
    }

    public double getRssi() {
      return rssi;
    }
  }

  private static long rows;

  private static String epc(int serial) {
    return String.format("3034257BF7194E40%08X", serial);
  }

  private static Seen[] events(int count) {
    String[] epcs = new String[TAGS];
    for (int serial = 0; serial < TAGS; serial++) epcs[serial] = epc(serial);
    String[] zones = {"z0", "z1", "z2", "z3", "z4", "z5", "z6", "z7"};
    // This is SplitMix64.
    SplittableRandom random = new SplittableRandom(42);
    Seen[] events = new Seen[count];
    for (int index = 0; index < count; index++) {
      events[index] =
          new Seen(
              epcs[(int) ((random.nextLong() >>> 1) % TAGS)],
              zones[(int) ((random.nextLong() >>> 1) % zones.length)],
              -80 + (random.nextLong() >>> 1) % 500 / 10.0);
    }
    return events;
  }

  private static String filters() {
    StringBuilder text = new StringBuilder();
    for (int serial = 0; serial < WATCHED_TAGS; serial++) {
      text.append("@name('rows%d') select * from Seen(epc = '%s');".formatted(serial, epc(serial)));
    }
    return text.toString();
  }

  /** The statements whose names begin with "rows" give the result. */
  private static String statements(String query) {
    return switch (query) {
      case "filter" -> "@name('rows') select * from Seen(zone = 'z1', rssi > -50)";
      case "filters" -> filters();
      // Naming a field that is not grouped gives a row for each arrival, and none for an expiry.
      case "aggregate" ->
          "@name('rows') select epc, zone, avg(rssi), count(*) from Seen#time(10 sec) group by epc";
      case "join" ->
          "@name('rows') select a.epc from Seen(zone < 'z4')#time(1 sec) a,"
              + " Seen(zone >= 'z4')#time(1 sec) b where a.epc = b.epc";
      case "sequence" -> ATTEMPTS + MATCH.formatted("z2");
      case "negation" ->
          ATTEMPTS
              + "on Seen(zone = 'z2') x delete from Attempts a where a.epc = x.epc;"
              + MATCH.formatted("z3");
      // A deleted attempt leaves the window too, but only an expired one is five seconds old.
      case "absence" ->
          """
          create window Attempts#time(5 sec) (epc string, began long);
          create index ByEpc on Attempts (epc);
          insert into Attempts select epc, current_timestamp as began from Seen(zone = 'z1');
          on Seen(zone = 'z2') x delete from Attempts a where a.epc = x.epc;
          @name('rows') select rstream epc from Attempts where current_timestamp - began >= 5000;
          """;
      default -> throw new IllegalArgumentException("there is no query " + query);
    };
  }

  private static Configuration configuration() {
    Configuration configuration = new Configuration();
    configuration.getCommon().addEventType("Seen", Seen.class);
    var threading = configuration.getRuntime().getThreading();
    threading.setInternalTimerEnabled(false);
    threading.setListenerDispatchPreserveOrder(false);
    threading.setInsertIntoDispatchPreserveOrder(false);
    threading.setNamedWindowConsumerDispatchPreserveOrder(false);
    configuration.getRuntime().getExecution().setDisableLocking(true);
    return configuration;
  }

  private static double secondsSince(long nanoseconds) {
    return (System.nanoTime() - nanoseconds) / 1e9;
  }

  /** Sends the events from `origin` on, and then lets every window empty. Gives the time after. */
  private static long send(EPEventService service, Seen[] events, long origin) {
    EventSender sender = service.getEventSender("Seen");
    long now = origin;
    for (int index = 0; index < events.length; index++) {
      if (index % EVENTS_PER_MILLISECOND == 0) service.advanceTime(++now);
      sender.sendEvent(events[index]);
    }
    now += 60_000;
    service.advanceTime(now);
    return now;
  }

  public static void main(String[] arguments) throws Exception {
    // Esper's generated code must find Seen, which `java FILE` keeps in a loader of its own.
    Thread.currentThread().setContextClassLoader(EsperDriver.class.getClassLoader());
    Seen[] events = events(Integer.parseInt(arguments[1]));
    Configuration configuration = configuration();
    EPRuntime runtime = EPRuntimeProvider.getDefaultRuntime(configuration);
    runtime.getEventService().advanceTime(0);

    long loading = System.nanoTime();
    EPCompiled compiled =
        EPCompilerProvider.getCompiler()
            .compile(statements(arguments[0]), new CompilerArguments(configuration));
    for (EPStatement statement : runtime.getDeploymentService().deploy(compiled).getStatements()) {
      if (!statement.getName().startsWith("rows")) continue;
      statement.addListener((added, removed, from, in) -> rows += added == null ? 0 : added.length);
    }
    double loadSeconds = secondsSince(loading);

    long now = send(runtime.getEventService(), events, 0);
    for (int run = Integer.parseInt(arguments[2]); run > 0; run--) {
      rows = 0;
      long running = System.nanoTime();
      now = send(runtime.getEventService(), events, now);
      System.out.println(rows + " " + events.length / secondsSince(running) + " " + loadSeconds);
    }
    runtime.destroy();
  }
}
