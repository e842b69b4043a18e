import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * Creates empty topics of one partition, PREFIX-0 and on.
 *
 * <p>Usage: {@code scripts/kafka java Topics BROKER PREFIX COUNT}.
 */
public final class Topics {
  /** A controller refuses a request that makes too many changes. */
  private static final int BATCH = 250;

  private Topics() {}

  public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(args[2]);
    try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", args[0]))) {
      for (int first = 0; first < count; first += BATCH) {
        List<NewTopic> topics = IntStream.range(first, Math.min(first + BATCH, count))
            .mapToObj(number -> new NewTopic(args[1] + "-" + number, 1, (short) 1))
            .toList();
        admin.createTopics(topics).all().get();
      }
    }
  }
}
