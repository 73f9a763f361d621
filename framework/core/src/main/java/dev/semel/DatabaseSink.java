package dev.semel;

/**
 * A table of a database, which {@link Flow#write(DatabaseSink)} and {@link
 * Table#write(DatabaseSink)} write exactly once. A module such as {@code semel-postgres} makes
 * them.
 */
@FunctionalInterface
public interface DatabaseSink<K, V> {
  /** Describes the sink to the runtime. Only Semel's own modules can implement this. */
  Object description();
}
