import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Properties;
import java.util.stream.Collectors;

/** Prints a line for each properties file: its NAME=VALUE pairs in hex, trimmed as Kafka trims them. */
public final class Load {
    private Load() {}

    public static void main(String[] files) throws IOException {
        for (String file : files) {
            Properties properties = new Properties();
            try (var reader = Files.newBufferedReader(Path.of(file))) {
                properties.load(reader);
            }
            System.out.println(properties.stringPropertyNames().stream()
                    .map(name -> hex(name) + "=" + hex(properties.getProperty(name).trim()))
                    .sorted()
                    .collect(Collectors.joining(" ")));
        }
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8));
    }
}
