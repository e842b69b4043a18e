import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/**
 * Creates idle groups, PREFIX-0 and on, with seeded commits below END in each partition of a topic.
 *
 * <p>Usage: {@code scripts/kafka java Groups BROKER TOPIC PARTITIONS END PREFIX COUNT}.
 */
public final class Groups {
  private Groups() {}

  public static void main(String[] args) throws Exception {
    Random random = new Random(7);
    try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", args[0]))) {
      List<KafkaFuture<Void>> commits = new ArrayList<>();
      for (int group = 0; group < Integer.parseInt(args[5]); group++) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (int partition = 0; partition < Integer.parseInt(args[2]); partition++) {
          offsets.put(new TopicPartition(args[1], partition), new OffsetAndMetadata(random.nextLong(Long.parseLong(args[3]))));
        }
        commits.add(admin.alterConsumerGroupOffsets(args[4] + "-" + group, offsets).all());
      }
      for (KafkaFuture<Void> commit : commits) {
        commit.get();
      }
    }
  }
}
