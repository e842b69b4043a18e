import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Kafka's own Java client, as the independent reference of the tests (see tests/support).
 *
 * <p>A JVM takes seconds to start, so one serves every test. It reads a JSON request a line, {@code
 * {"id", "brokers", "call", ...}}, and answers each from a thread of its own with {@code {"id",
 * "result"}} or {@code {"id", "error"}}. Bytes are base64. It exits when its input ends.
 */
public final class Reference {
  private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
      .streamReadConstraints(StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
      .build());
  private static final Map<String, Admin> ADMINS = new ConcurrentHashMap<>();
  private static final Map<String, KafkaProducer<byte[], byte[]>> TRANSACTIONS = new ConcurrentHashMap<>();
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  record Header(String name, byte[] value) {}

  record Message(Integer partition, Long offset, Long timestamp, byte[] key, byte[] value, List<Header> headers) {}

  private final JsonNode request;
  private final String brokers;
  private final String topic;
  private final Admin admin;

  private Reference(JsonNode request) {
    this.request = request;
    brokers = request.get("brokers").asText();
    topic = request.path("topic").asText();
    admin = ADMINS.computeIfAbsent(brokers, address -> Admin.create(Map.of("bootstrap.servers", address)));
  }

  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var output = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    for (String line; (line = input.readLine()) != null; ) {
      JsonNode request = JSON.readTree(line);
      new Thread(() -> output.println(answer(request))).start();
    }
    Runtime.getRuntime().halt(0);
  }

  private static String answer(JsonNode request) {
    var reply = JSON.createObjectNode().put("id", request.get("id").asLong());
    try {
      reply.set("result", JSON.valueToTree(new Reference(request).call()));
    } catch (Exception | OutOfMemoryError error) {
      reply.put("error", error.toString());
    }
    return reply.toString();
  }

  private Object call() throws Exception {
    String call = request.get("call").asText();
    return switch (call) {
      case "create_topic" -> createTopic();
      case "grow_topic" -> growTopic();
      case "delete_topic" -> admin.deleteTopics(List.of(topic)).all().get();
      case "topics" -> admin.listTopics(new ListTopicsOptions().listInternal(true)).names().get();
      case "partitions" -> admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions().size();
      case "configure" -> configure();
      case "overrides" -> overrides();
      case "produce" -> produce();
      case "begin" -> begin();
      case "end" -> end();
      case "consume" -> consume();
      case "delete_records" -> deleteRecords();
      case "commit" -> commit();
      case "committed" -> committed();
      case "groups" -> groups();
      case "coordinator" -> coordinator();
      case "prefer_leaders" -> admin.electLeaders(ElectionType.PREFERRED, null).partitions().get().size();
      case "allow" -> allow();
      default -> throw new IllegalArgumentException("no such call: " + call);
    };
  }

  private Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    request.path("settings").forEach(pair -> settings.put(pair.get(0).asText(), pair.get(1).asText()));
    return settings;
  }

  private Object createTopic() throws Exception {
    int partitions = request.get("partitions").asInt();
    Map<Integer, List<Integer>> placed = new HashMap<>();
    for (JsonNode brokerIds : request.path("replicas")) {
      placed.put(placed.size(), List.of(JSON.treeToValue(brokerIds, Integer[].class)));
    }
    var wanted = placed.isEmpty() ? new NewTopic(topic, Optional.of(partitions), Optional.empty()) : new NewTopic(topic, placed);
    admin.createTopics(List.of(wanted.configs(settings()))).all().get();
    return awaitLeaders(partitions);
  }

  /** Kafka 3 lacks the call that replaces this one. */
  @SuppressWarnings({"deprecation", "removal"})
  private Object groups() throws Exception {
    return admin.listConsumerGroups().all().get().stream().map(group -> group.groupId()).toList();
  }

  /** The broker that serves a group, which must have commits. */
  private Object coordinator() throws Exception {
    String group = request.get("group").asText();
    return admin.describeConsumerGroups(List.of(group)).all().get().get(group).coordinator().id();
  }

  private Object allow() throws Exception {
    var type = ResourceType.valueOf(request.get("resource").asText());
    var resource = new ResourcePattern(type, request.get("name").asText(), PatternType.LITERAL);
    String user = "User:" + request.get("user").asText();
    for (JsonNode name : request.get("operations")) {
      var entry = new AccessControlEntry(user, "*", AclOperation.valueOf(name.asText()), AclPermissionType.ALLOW);
      var binding = new AclBinding(resource, entry);
      admin.createAcls(List.of(binding)).all().get();
      // The controller answers before the broker knows.
      while (admin.describeAcls(binding.toFilter()).values().get().isEmpty()) {
        Thread.sleep(10);
      }
    }
    return null;
  }

  private Object growTopic() throws Exception {
    int partitions = request.get("partitions").asInt();
    admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
    return awaitLeaders(partitions);
  }

  /** The controller answers before the broker leads the new partitions. */
  private Object awaitLeaders(int partitions) throws Exception {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (int id = 0; id < partitions; id++) {
      ends.put(new TopicPartition(topic, id), OffsetSpec.latest());
    }
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      try {
        admin.listOffsets(ends).all().get();
        return null;
      } catch (ExecutionException error) {
        if (!(error.getCause() instanceof RetriableException) || System.nanoTime() > deadline) {
          throw error;
        }
        Thread.sleep(10);
      }
    }
  }

  private ConfigResource resource() {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic);
  }

  private Object configure() throws Exception {
    List<AlterConfigOp> changes = new ArrayList<>();
    settings().forEach((name, value) -> changes.add(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET)));
    return admin.incrementalAlterConfigs(Map.of(resource(), changes)).all().get();
  }

  private Object overrides() throws Exception {
    Map<String, String> overrides = new HashMap<>();
    for (ConfigEntry entry : admin.describeConfigs(List.of(resource())).all().get().get(resource()).entries()) {
      if (entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
        overrides.put(entry.name(), entry.value());
      }
    }
    return overrides;
  }

  private KafkaProducer<byte[], byte[]> producer(Map<String, String> settings) {
    Map<String, Object> config = new HashMap<>(
        Map.of("bootstrap.servers", brokers, "max.request.size", 64 << 20, "buffer.memory", 128 << 20, "retry.backoff.ms", 20));
    config.putAll(settings);
    return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Sends the request's messages, and returns each one's partition and offset. */
  private List<long[]> send(KafkaProducer<byte[], byte[]> producer) throws Exception {
    List<Future<RecordMetadata>> receipts = new ArrayList<>();
    for (Message message : JSON.treeToValue(request.get("messages"), Message[].class)) {
      var record = new ProducerRecord<>(topic, message.partition(), message.timestamp(), message.key(), message.value());
      message.headers().forEach(header -> record.headers().add(header.name(), header.value()));
      receipts.add(producer.send(record));
    }
    producer.flush();
    List<long[]> places = new ArrayList<>();
    for (Future<RecordMetadata> receipt : receipts) {
      places.add(new long[] {receipt.get().partition(), receipt.get().offset()});
    }
    return places;
  }

  private Object produce() throws Exception {
    try (var producer = producer(settings())) {
      return send(producer);
    }
  }

  private Object begin() throws Exception {
    String id = UUID.randomUUID().toString();
    var producer = producer(Map.of("transactional.id", id, "transaction.timeout.ms", "600000"));
    TRANSACTIONS.put(id, producer);
    producer.initTransactions();
    producer.beginTransaction();
    send(producer);
    return id;
  }

  private Object end() {
    String id = request.get("transaction").asText();
    try (var producer = TRANSACTIONS.remove(id)) {
      if (request.get("commit").asBoolean()) {
        producer.commitTransaction();
      } else {
        producer.abortTransaction();
      }
    }
    // The markers are written after that answer, but before the id's next producer may start.
    try (var successor = producer(Map.of("transactional.id", id))) {
      successor.initTransactions();
    }
    return null;
  }

  private Object consume() {
    Map<String, Object> config = new HashMap<>(Map.of(
        "bootstrap.servers", brokers, "allow.auto.create.topics", false, "isolation.level", "read_committed",
        "auto.offset.reset", "earliest", "fetch.max.wait.ms", 10));
    config.putAll(settings());
    List<Message> messages = new ArrayList<>();
    try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      var partitions = consumer.partitionsFor(topic).stream().map(info -> new TopicPartition(topic, info.partition())).toList();
      consumer.assign(partitions);
      var ends = consumer.endOffsets(partitions);
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
        if (System.nanoTime() > deadline) {
          throw new IllegalStateException("did not reach " + ends);
        }
        consumer.poll(Duration.ofMillis(20)).forEach(record -> messages.add(message(record)));
      }
    }
    messages.sort(Comparator.comparing(Message::partition).thenComparing(Message::offset));
    return messages;
  }

  private static Message message(ConsumerRecord<byte[], byte[]> record) {
    List<Header> headers = new ArrayList<>();
    record.headers().forEach(header -> headers.add(new Header(header.key(), header.value())));
    return new Message(record.partition(), record.offset(), record.timestamp(), record.key(), record.value(), headers);
  }

  private Object deleteRecords() throws Exception {
    var partition = new TopicPartition(topic, request.get("partition").asInt());
    return admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(request.get("before").asLong()))).all().get();
  }

  private Object commit() throws Exception {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (JsonNode pair : request.get("offsets")) {
      offsets.put(new TopicPartition(topic, pair.get(0).asInt()), new OffsetAndMetadata(pair.get(1).asLong()));
    }
    return admin.alterConsumerGroupOffsets(request.get("group").asText(), offsets).all().get();
  }

  private Object committed() throws Exception {
    Map<String, Long> offsets = new HashMap<>();
    admin.listConsumerGroupOffsets(request.get("group").asText()).partitionsToOffsetAndMetadata().get()
        .forEach((partition, commit) -> offsets.put(partition.toString(), commit.offset()));
    return offsets;
  }
}
