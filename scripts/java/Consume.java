import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A member of a consumer group that reads at a set pace, for watching lag.
 *
 * <p>Usage: {@code scripts/kafka java Consume BROKER TOPIC GROUP RECORDS_A_SECOND [KEY=VALUE...]}.
 * It commits five times a second. At 0 records a second it holds its partitions and reads nothing.
 * It leaves the group when its standard input ends. Each KEY=VALUE is a consumer setting, such as
 * {@code group.protocol=consumer}.
 */
public final class Consume {
  private static final Duration STEP = Duration.ofMillis(200);
  private static volatile boolean running = true;

  private Consume() {}

  public static void main(String[] args) throws Exception {
    int rate = Integer.parseInt(args[3]);
    Map<String, Object> config = new HashMap<>(Map.of(
        "bootstrap.servers", args[0],
        "group.id", args[2],
        "auto.offset.reset", "earliest",
        "enable.auto.commit", false,
        "max.poll.records", Math.max(1, rate / 5)));
    for (String setting : List.of(args).subList(4, args.length)) {
      String[] pair = setting.split("=", 2);
      config.put(pair[0], pair[1]);
    }
    Thread watcher = new Thread(Consume::awaitEndOfInput);
    watcher.setDaemon(true);
    watcher.start();

    try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.subscribe(List.of(args[1]));
      while (running) {
        int count = consumer.poll(STEP).count();
        if (rate == 0) {
          consumer.pause(consumer.assignment());
        } else if (count > 0) {
          Thread.sleep(1000L * count / rate);
          consumer.commitSync();
        }
      }
    }
  }

  private static void awaitEndOfInput() {
    try {
      System.in.transferTo(java.io.OutputStream.nullOutputStream());
    } catch (java.io.IOException error) {
      error.printStackTrace();
    }
    running = false;
  }
}
