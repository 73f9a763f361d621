package dev.semel.internal.tracing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.Origin;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Tracing;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A record's context travels in its headers, and so through shuffles, waits and dead letters with
 * no help from those. The thread's context would not do, since a step may hold a record back.
 */
public final class OpenTelemetryTracing implements Tracing {
  private static final TextMapGetter<Header[]> HEADERS =
      new TextMapGetter<>() {
        @Override
        @SuppressWarnings("deprecation") // Earlier versions of the API have no default.
        public Iterable<String> keys(Header[] headers) {
          return Stream.of(headers).map(Header::key).toList();
        }

        @Override
        public @Nullable String get(Header @Nullable [] headers, String name) {
          for (int i = headers == null ? -1 : headers.length - 1; i >= 0; i--) {
            Header header = requireNonNull(headers)[i];
            if (header.key().equals(name) && header.value() != null) {
              return new String(header.value(), UTF_8);
            }
          }
          return null;
        }
      };

  private final String pipeline;
  private final Tracer tracer;
  private final TextMapPropagator propagator;

  private OpenTelemetryTracing(OpenTelemetry telemetry, String pipeline) {
    this.pipeline = pipeline;
    this.tracer = telemetry.getTracer("dev.semel");
    this.propagator = telemetry.getPropagators().getTextMapPropagator();
  }

  public static Tracing of(OpenTelemetry telemetry, String pipeline) {
    return new OpenTelemetryTracing(telemetry, pipeline);
  }

  /** Returns that of the JVM, which OpenTelemetry's agent sets. */
  public static Tracing global(String pipeline) {
    return of(GlobalOpenTelemetry.get(), pipeline);
  }

  @Override
  public Operator spanning(String segment, boolean mayBegin, Operator next) {
    String name = "process " + segment;
    return (record, value) -> {
      Context parent = contextOf(record);
      boolean traced = Span.fromContext(parent).getSpanContext().isValid();
      if (!traced && !mayBegin) {
        next.accept(record, value);
        return;
      }
      Span span = builder(name, SpanKind.CONSUMER).setParent(parent).startSpan();
      Context own = parent.with(span);
      describe(span, record.origin());
      try (Scope scope = own.makeCurrent()) {
        // A trace that begins here and is not sampled would only make the records larger.
        next.accept(
            traced || span.getSpanContext().isSampled() ? carrying(own, record) : record, value);
      } catch (RuntimeException | Error e) {
        failed(span, e);
        throw e;
      } finally {
        span.end();
      }
    };
  }

  private SpanBuilder builder(String name, SpanKind kind) {
    return tracer
        .spanBuilder(name)
        .setSpanKind(kind)
        .setAttribute("messaging.consumer.group.name", pipeline);
  }

  private static void describe(Span span, @Nullable Origin origin) {
    if (origin != null && span.isRecording()) {
      span.setAttribute("messaging.system", "kafka")
          .setAttribute("messaging.destination.name", origin.topic())
          .setAttribute("messaging.destination.partition.id", String.valueOf(origin.partition()))
          .setAttribute("messaging.kafka.offset", origin.offset());
    }
  }

  private Context contextOf(RecordContext record) {
    return propagator.extract(Context.root(), record.headers(), HEADERS);
  }

  private RecordContext carrying(Context context, RecordContext record) {
    Headers headers = TopicSpec.editable(record.headers());
    propagator.inject(
        context,
        headers,
        (unused, name, text) -> headers.remove(name).add(name, text.getBytes(UTF_8)));
    return record.withHeaders(headers.toArray());
  }

  private static void failed(Span span, Throwable failure) {
    span.setStatus(StatusCode.ERROR).recordException(failure);
  }

  /**
   * A batch belongs to the trace of its first traced record, and has a link to that of each other.
   */
  @Override
  public CompletionStage<?> calling(
      String step, Supplier<List<RecordContext>> records, Supplier<CompletionStage<?>> call) {
    List<Context> parents =
        records.get().stream()
            .map(this::contextOf)
            .filter(parent -> Span.fromContext(parent).getSpanContext().isValid())
            .toList();
    if (parents.isEmpty()) {
      return call.get();
    }
    SpanBuilder builder = builder("call " + step, SpanKind.INTERNAL).setParent(parents.get(0));
    parents.stream()
        .skip(1)
        .forEach(other -> builder.addLink(Span.fromContext(other).getSpanContext()));
    Span span = builder.startSpan();
    try (Scope scope = parents.get(0).with(span).makeCurrent()) {
      CompletionStage<?> stage = call.get();
      var unused =
          stage.whenComplete(
              (result, failure) -> {
                if (failure != null) {
                  failed(span, failure);
                }
                span.end();
              });
      return stage;
    } catch (RuntimeException | Error e) {
      failed(span, e);
      span.end();
      throw e;
    }
  }

  @Override
  public <T> Callable<T> carrying(Callable<T> work) {
    return Context.current().wrap(work);
  }
}
