package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JavaType;
import dev.semel.internal.json.jackson.StrictMapper;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Random values of any type, and their documents as other writers and accidents leave them. */
final class RandomJson {
  static final List<String> TEXTS =
      List.of(
          "",
          "a",
          "a b/c~",
          "\"",
          "\\",
          "\n",
          "\u007f",
          "ü",
          "Ġ",
          "12345678\"",
          "1234567\\9",
          "😀",
          "\u0000\u001f\b\f\r\t",
          "\u07ff\u0800\uffff",
          "\ufffd",
          "\udc00",
          "a long text that is all of it plain",
          "a long text, which ends in a quote\"",
          "a long text, which has a wide letter: Ł",
          "a long text, with half a pair: \ud800",
          "x".repeat(4_050),
          "ü".repeat(5_000));
  static final List<String> TOKENS =
      List.of(
          "0",
          "-0",
          "7",
          "-12",
          "007",
          "-",
          "1.0",
          "1e3",
          "1.",
          "-0.0",
          "0.10",
          ".5",
          "01.5",
          "12345678",
          "1234567890123456",
          "1234567890123456789",
          "123456789012345678.123456789012345678",
          "9007199254740993",
          "12:45678",
          "12/45678",
          "1.5.5",
          "3000000000null",
          "2147483647",
          "2147483648",
          "-2147483649",
          "999999999999999999",
          "9223372036854775807",
          "9223372036854775808",
          "true",
          "false",
          "null",
          "truex",
          "nul",
          "\"\"",
          "\"15\"",
          "\"a\\n\"",
          "\"ü\"",
          "\"a long text, then ü\"",
          "\"0123456789\\\"\"",
          "1e400",
          "1e-400",
          "0e5",
          "1E+5",
          "1e",
          "1e+",
          "-1.5e-7",
          "1e39",
          "1e-46",
          "16777217",
          "32768",
          "-9223372036854775808",
          "18446744073709551617",
          "0.00000000000000000000000000000000000000000000001",
          "1717243200000",
          "\"\\u00e9\\/\"",
          "\"\\ud83d\\ude00\"",
          "\"\\ud83d\"",
          "\"\\u12\"",
          "\"\\u+123\"",
          "\"\\x\"",
          "\"\\\"",
          "\"\t\"",
          "\"2024-02-29T23:59:59Z\"",
          "\"2023-02-29T00:00:00Z\"",
          "\"2024-06-30T23:59:60Z\"",
          "\"2024-06-01T24:00:00Z\"",
          "\"2024-06-01T12:00Z\"",
          "\"2024-06-01T12:00:00.Z\"",
          "\"2024-06-01T12:00:00.1234567891Z\"",
          "\"2024-06-01T12:00:00.120+00:00\"",
          "\"2024-06-01T12:00:00-00:30\"",
          "\"2024-06-01T12:00:00+18:01\"",
          "\"2024-06-01T12:00:00+0100\"",
          "\"2024-06-01T12:00:00+01:00:30\"",
          "\"2024-06-01 12:00:00Z\"",
          "\"0000-01-01T00:00:00+01:00\"",
          "\"2024-06-01T12:00:00\"",
          "\"2024-06-01\"",
          "\"2024-6-01\"",
          "\"2024\"",
          "\"123E4567-E89B-12D3-A456-426614174000\"",
          "\"1-2-3-4-5\"",
          "\"+23e4567-e89b-12d3-a456-426614174000\"",
          "\"RED\"",
          "\"red\"",
          "\" RED\"",
          "\"grün\"",
          "\"GREEN\"",
          "[]",
          "[null]",
          "[1,]",
          "[,1]",
          "[1}",
          "{\"a\":[{\"b\":\"ü\"},[]]}",
          "{\"a\":1,}",
          "{\"a\" 1}",
          "{\"\\ud83d\\ude00\":1,\"\\ud83d\":2}",
          "{\"a\":1,\"a\":2}",
          "{\"TreeSet\":[\"a\"]}",
          "[\"TreeMap\",{}]",
          "{\"@type\":\"Opened\"}",
          "{\"@type\":\"Other\"}",
          "[".repeat(60) + "]".repeat(60),
          "[".repeat(250) + "]".repeat(250),
          "[1]",
          "{}",
          "");

  private static final Pattern TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\w.+-]++");
  private static final Pattern MEMBER =
      Pattern.compile("\"[\\w@]++\":(?:" + TOKEN.pattern() + "),");
  private static final List<String> NAMES =
      List.of("extra", "", "ü", "name", "old", "\\u006eame", "@type", "@subclass", "@timestamp");

  private final Random random;

  RandomJson(long seed) {
    random = new Random(seed);
  }

  Object value(JavaType type, int depth) throws ReflectiveOperationException {
    Class<?> raw = type.getRawClass();
    if (!raw.isPrimitive() && depth > 0 && (depth > 5 || random.nextInt(8) == 0)) {
      return null;
    }
    Object scalar = scalar(raw);
    if (scalar != null) {
      return scalar;
    }
    if (raw == Optional.class) {
      return Optional.ofNullable(value(type.getContentType(), depth + 1));
    }
    if (type.isContainerType()) {
      return container(type, depth);
    }
    if (raw.isSealed()) {
      return value(
          StrictMapper.INSTANCE
              .getTypeFactory()
              .constructType(pick(List.of(raw.getPermittedSubclasses()))),
          depth);
    }
    List<Field> fields = fieldsOf(raw);
    Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] =
          value(
              StrictMapper.INSTANCE
                  .getTypeFactory()
                  .resolveMemberType(fields.get(i).getGenericType(), type.getBindings()),
              depth + 1);
    }
    Constructor<?> constructor = raw.getDeclaredConstructors()[0];
    constructor.setAccessible(true);
    if (constructor.getParameterCount() > 0) {
      return constructor.newInstance(values);
    }
    Object bean = constructor.newInstance();
    for (int i = 0; i < values.length; i++) {
      fields.get(i).set(bean, values[i]);
    }
    return bean;
  }

  static List<Field> fieldsOf(Class<?> type) {
    return Stream.<Class<?>>iterate(type, owner -> owner != null, Class::getSuperclass)
        .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
        .filter(field -> !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible())
        .toList();
  }

  private Object scalar(Class<?> type) {
    long number =
        random.nextInt(200) == 0 ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(64);
    double fraction =
        random.nextInt(4) == 0
            ? Double.longBitsToDouble(random.nextLong())
            : number % 1_000_000 / 100.0;
    Instant time =
        Instant.ofEpochSecond(
            random.nextInt(50) == 0 ? number % (1L << 40) : random.nextInt(),
            random.nextInt(1_000_000_000)
                / (int) Math.pow(10, random.nextInt(10))
                * (int) Math.pow(10, random.nextInt(10))
                % 1_000_000_000);
    OffsetDateTime local =
        time.atOffset(
            ZoneOffset.ofTotalSeconds(pick(List.of(0, 0, 3_600, -1_800, -34_200, 64_800, 45))));
    return switch (type.getSimpleName()) {
      case "String" -> random.nextInt(3) == 0 ? pick(TEXTS) : "t" + number % 100;
      case "long", "Long" -> number;
      case "int", "Integer" -> (int) number;
      case "short", "Short" -> (short) number;
      case "boolean", "Boolean" -> random.nextBoolean();
      case "double", "Double" -> random.nextInt(100) == 0 ? Double.NaN : fraction;
      case "float", "Float" -> (float) (random.nextInt(100) == 0 ? fraction : number / 7.0);
      case "BigDecimal" -> BigDecimal.valueOf(number, random.nextInt(30) - 4);
      case "UUID" -> new UUID(number, random.nextLong());
      case "Instant" -> time;
      case "OffsetDateTime" -> local;
      case "LocalDateTime" -> LocalDateTime.from(local);
      case "LocalDate" -> LocalDate.from(local);
      default -> type.isEnum() ? pick(List.of(type.getEnumConstants())) : null;
    };
  }

  @SuppressWarnings("JdkObsolete") // Users have them.
  private Object container(JavaType type, int depth) throws ReflectiveOperationException {
    List<Object> elements = new ArrayList<>();
    Map<String, Object> entries = new LinkedHashMap<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      elements.add(value(type.getContentType(), depth + 1));
      entries.put((String) scalar(String.class), elements.get(elements.size() - 1));
    }
    if (type.isArrayType()) {
      Object array = Array.newInstance(type.getContentType().getRawClass(), elements.size());
      for (int i = 0; i < elements.size(); i++) {
        Array.set(array, i, elements.get(i));
      }
      return array;
    }
    List<Object> kinds = new ArrayList<>();
    for (int often = 0; often < 8; often++) {
      kinds.addAll(List.of(elements, new HashSet<>(elements), entries, new HashMap<>(entries)));
    }
    kinds.addAll(
        List.of(
            new LinkedList<>(elements),
            new LinkedHashSet<>(elements),
            new TreeMap<>(entries),
            Collections.unmodifiableMap(entries)));
    if (!elements.contains(null)) {
      kinds.addAll(List.of(List.copyOf(elements), Set.copyOf(elements), Map.copyOf(entries)));
    }
    return pick(kinds.stream().filter(type.getRawClass()::isInstance).toList());
  }

  /** Changes, adds, drops, doubles or moves members, adds space, and spoils bytes. */
  byte[] altered(byte[] json) {
    StringBuilder text = new StringBuilder(new String(json, UTF_8));
    while (random.nextInt(5) < 3) {
      int kind = random.nextInt(7);
      List<MatchResult> places =
          (kind < 2 ? TOKEN : MEMBER).matcher(text.toString()).results().toList();
      if (kind == 6) {
        text = new StringBuilder(text.toString().replace(",\"", ", \"").replace("\":", "\": "));
      } else if (!places.isEmpty()) {
        MatchResult one = pick(places);
        switch (kind) {
          case 0, 1 -> text.replace(one.start(), one.end(), pick(TOKENS));
          case 2 -> text.insert(one.start(), '"' + pick(NAMES) + "\":" + pick(TOKENS) + ",");
          case 3 -> text.delete(one.start(), one.end());
          case 4 -> text.insert(one.start(), pick(places).group());
          default ->
              text.delete(one.start(), one.end())
                  .insert(Math.min(one.start(), pick(places).start()), one.group());
        }
      }
    }
    while (random.nextInt(6) == 0) {
      text.insert(
          random.nextInt(text.length() + 1),
          pick(List.of(" ", " ", "\t", "\r\n", ",", "}", "]", "\0", "\\")));
    }
    byte[] bytes = text.toString().getBytes(UTF_8);
    if (bytes.length > 0 && random.nextInt(8) == 0) {
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
    }
    return bytes;
  }

  /** What lies around a range must not matter, however much it looks like a sequel. */
  byte[] amid(byte[] json, int margin) {
    byte[] all =
        pick(List.of("}", "\"", "7", " ")).repeat(json.length + 2 * margin).getBytes(UTF_8);
    System.arraycopy(json, 0, all, margin, json.length);
    return all;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
