package dev.semel.internal.copy;

import dev.semel.internal.copy.Copies.Copier;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.Immutability;
import java.io.ByteArrayOutputStream;
import java.io.CharArrayWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The classes whose objects {@link Copies} may share, though it cannot prove them immutable. They
 * go by name, since a library or a module of the JDK may be absent. A name covers its subtypes.
 */
final class SharedTypes {
  private static final Set<String> NO_DATA =
      Set.of(
          "java.lang.AutoCloseable",
          "java.lang.System$Logger",
          "java.util.logging.Logger",
          "org.slf4j.Logger",
          "org.apache.commons.logging.Log",
          "org.apache.logging.log4j.Logger",
          "com.fasterxml.jackson.core.ObjectCodec",
          "org.apache.avro.Schema"); // Each of Avro's generic records refers to one.

  /** These can be closed, but only collect data. */
  private static final List<Class<?>> COLLECTING =
      List.of(ByteArrayOutputStream.class, CharArrayWriter.class, StringWriter.class);

  private static final Set<String> FIXED =
      Set.of(
          "java.io.File",
          "java.lang.Runtime$Version",
          "java.lang.StackTraceElement",
          "java.math.MathContext",
          "java.net.InetAddress",
          "java.net.SocketAddress",
          "java.net.URL",
          "java.net.http.HttpHeaders",
          "java.net.http.HttpRequest",
          "java.nio.ByteOrder",
          "java.nio.charset.Charset",
          "java.nio.file.Path",
          "java.nio.file.attribute.FileTime",
          "java.security.Key",
          "java.security.KeyPair",
          "java.security.Principal",
          "java.security.cert.Certificate",
          "java.time.Clock",
          "java.time.format.DateTimeFormatter",
          "java.time.format.DecimalStyle",
          "java.util.Base64$Decoder",
          "java.util.Base64$Encoder",
          "java.util.HexFormat",
          "java.util.logging.Level",
          "java.util.regex.Pattern",
          "javax.xml.datatype.Duration",
          "javax.xml.namespace.QName");

  private static final Set<String> TOOLS =
      Set.of(
          "java.lang.ClassLoader",
          "java.lang.Module",
          "java.lang.Package",
          "java.lang.Thread",
          "java.lang.ThreadLocal",
          "java.lang.Throwable",
          "java.lang.ref.ReferenceQueue",
          "java.net.http.HttpClient",
          "java.security.SecureRandom",
          "java.util.Comparator",
          "java.util.ResourceBundle",
          "java.util.Timer",
          "java.util.concurrent.CountDownLatch",
          "java.util.concurrent.Executor",
          "java.util.concurrent.Future",
          "java.util.concurrent.Semaphore",
          "java.util.concurrent.ThreadLocalRandom",
          "java.util.stream.Collector");

  /** All in these is fixed, or a tool. */
  private static final Set<String> PACKAGES =
      Set.of(
          "java.lang.invoke",
          "java.lang.reflect",
          "java.time.chrono",
          "java.time.temporal",
          "java.time.zone",
          "java.util.concurrent.locks",
          "java.util.function");

  /** These are as fixed as what the named method returns. */
  private static final Map<String, String> HOLDERS =
      Map.of("java.lang.ref.Reference", "get", "java.net.http.HttpResponse", "body");

  private SharedTypes() {}

  /** Returns whether a class is shared even if it could be copied. */
  static boolean isNoData(Class<?> type) {
    return type == RecordContext.class
        || type.isHidden()
        || (supertypesOf(type).map(Class::getName).anyMatch(NO_DATA::contains)
            && COLLECTING.stream().noneMatch(stream -> stream.isAssignableFrom(type)));
  }

  /** Returns what shares the objects of a class that cannot be copied, or refuses them. */
  static Copier sharingOrRefusing(Class<?> type) throws NoSuchMethodException {
    for (Class<?> known : supertypesOf(type).toList()) {
      String name = known.getName();
      if (FIXED.contains(name)
          || TOOLS.contains(name)
          || PACKAGES.contains(known.getPackageName())) {
        return Copies.SHARED;
      }
      if (HOLDERS.containsKey(name)) {
        Method content = known.getMethod(HOLDERS.get(name));
        return (holder, parts) -> {
          Object held = content.invoke(holder);
          if (!Immutability.holdsForObject(held)) {
            throw parts.refusal(holder);
          }
          return holder;
        };
      }
    }
    return (original, parts) -> {
      throw parts.refusal(original);
    };
  }

  private static Stream<Class<?>> supertypesOf(Class<?> type) {
    Stream<Class<?>> direct =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
    return Stream.concat(Stream.of(type), direct.flatMap(SharedTypes::supertypesOf));
  }
}
