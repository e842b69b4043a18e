import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Creates a topic and fills it with seeded order events of about 245 bytes.
 *
 * <p>Usage: {@code scripts/kafka java Fill BROKER TOPIC PARTITIONS RECORDS CODEC [BATCH_BYTES [VALUE_BYTES]]}.
 * One record in a million holds NEEDLE-7f3a, and so does the last of each partition. VALUE_BYTES
 * other than 0 replaces the orders with random words of that size.
 */
public final class Fill {
  private static final String[] STATUSES = {
    "CREATED", "PAID", "PAID", "SHIPPED", "SHIPPED", "DELIVERED", "DELIVERED", "REFUNDED"
  };
  private static final String[] CITIES = {
    "Prague", "Lisbon", "Osaka", "Austin", "Nairobi", "Zürich", "Lima", "Oslo"
  };
  private static final long FIRST_TIMESTAMP = 1_790_000_000_000L;

  private Fill() {}

  public static void main(String[] args) throws Exception {
    // The admin client logs each refusal that `awaitLeaders` expects.
    System.setProperty("org.slf4j.simpleLogger.log.org.apache.kafka.clients.admin", "off");
    String topic = args[1];
    int partitions = Integer.parseInt(args[2]);
    int count = Integer.parseInt(args[3]);
    Map<String, Object> config = new HashMap<>(Map.of("bootstrap.servers", args[0]));
    try (Admin admin = Admin.create(config)) {
      admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
      awaitLeaders(admin, topic, partitions);
    }
    config.put("compression.type", args[4]);
    config.put("linger.ms", 20);
    config.put("batch.size", args.length > 5 ? args[5] : "16384");
    int valueBytes = args.length > 6 ? Integer.parseInt(args[6]) : 0;

    Random random = new Random(7);
    try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      for (int i = 0; i < count; i++) {
        String customer = "cust-" + random.nextInt(200_000);
        boolean last = i >= count - partitions;
        String note = last || i % 1_000_000 == 500_000 ? "NEEDLE-7f3a" : "leave at the door";
        String value = valueBytes == 0 ? order(i, customer, note, random) : words(note, valueBytes, random);
        var record = new ProducerRecord<>(topic, last ? count - 1 - i : null, FIRST_TIMESTAMP + i * 10L, customer, value);
        record.headers().add("trace-id", Long.toHexString(random.nextLong()).getBytes(StandardCharsets.UTF_8));
        producer.send(record, (receipt, error) -> {
          if (error != null) {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
          }
        });
      }
    }
  }

  /** A write that beats its partition's leader can leave an idempotent producer stuck. */
  private static void awaitLeaders(Admin admin, String topic, int partitions) throws Exception {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (int partition = 0; partition < partitions; partition++) {
      ends.put(new TopicPartition(topic, partition), OffsetSpec.latest());
    }
    while (true) {
      try {
        admin.listOffsets(ends).all().get();
        return;
      } catch (ExecutionException failure) {
        if (!(failure.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw failure;
        }
        Thread.sleep(100);
      }
    }
  }

  private static String words(String first, int length, Random random) {
    var text = new StringBuilder(first);
    while (text.length() < length) {
      text.append(' ').append(STATUSES[random.nextInt(8)]).append(random.nextInt(1000));
    }
    return text.substring(0, length);
  }

  private static String order(int number, String customer, String note, Random random) {
    return "{\"orderId\":\"ORD-" + number
        + "\",\"customer\":{\"id\":\"" + customer + "\",\"city\":\"" + CITIES[random.nextInt(8)]
        + "\"},\"status\":\"" + STATUSES[random.nextInt(8)]
        + "\",\"amount\":" + random.nextInt(100_000) / 100.0
        + ",\"items\":[{\"sku\":\"SKU-" + random.nextInt(9000) + "\",\"qty\":" + (1 + random.nextInt(5))
        + "},{\"sku\":\"SKU-" + random.nextInt(9000)
        + "\",\"qty\":1}],\"session\":\"" + new UUID(random.nextLong(), random.nextLong())
        + "\",\"note\":\"" + note + "\"}";
  }
}
