import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Scanner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs each script whose path comes on standard input, and answers with a line once its job has
 * ended. It stands in for Flink's SQL client, which needs a jar that apache-flink-libraries lacks.
 */
public class Submit {
  private static final Pattern SETTING = Pattern.compile("(?m)^SET '(.*)' = '(.*)'$");

  public static void main(String[] arguments) {
    Scanner paths = new Scanner(System.in);
    while (paths.hasNextLine()) {
      try {
        run(Files.readString(Path.of(paths.nextLine())), arguments[0]);
        System.out.println("finished");
      } catch (Exception | AssertionError failure) {
        failure.printStackTrace();
        System.out.println("failed");
      }
    }
  }

  private static void run(String script, String configuration) throws Exception {
    TableEnvironment tables =
        TableEnvironment.create(GlobalConfiguration.loadConfiguration(configuration));
    int job = script.indexOf("EXECUTE STATEMENT SET");
    for (String statement : script.substring(0, job).split(";\n+")) {
      Matcher setting = SETTING.matcher(statement);
      if (setting.find()) {
        tables.getConfig().set(setting.group(1), setting.group(2));
      } else {
        tables.executeSql(statement);
      }
    }
    tables.executeSql(script.substring(job)).await();
  }
}
