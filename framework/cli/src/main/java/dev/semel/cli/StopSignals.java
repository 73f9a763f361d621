package dev.semel.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * While open, turns SIGTERM, SIGINT and SIGHUP into a request to stop. The command then ends in its
 * own time and with its own exit status, which a shutdown hook would not allow. A second signal
 * ends the process at once.
 *
 * <p>It uses {@code sun.misc.Signal} by reflection, because javac's warning about that class cannot
 * be suppressed.
 */
final class StopSignals implements AutoCloseable {
  private final Method install;
  private final Map<Object, Object> earlierHandlers = new HashMap<>();

  private StopSignals(Method install) {
    this.install = install;
  }

  /** Interrupts the calling thread on a signal. */
  static StopSignals interruptThisThread() {
    return run(Thread.currentThread()::interrupt);
  }

  /** Runs {@code stop} on a signal, on a thread of the JVM's. */
  static StopSignals run(Runnable stop) {
    try {
      Class<?> signalType = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      StopSignals signals =
          new StopSignals(signalType.getMethod("handle", signalType, handlerType));
      Runnable once =
          () -> {
            signals.close();
            stop.run();
          };
      MethodHandle action =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(once);
      Object handler =
          MethodHandleProxies.asInterfaceInstance(
              handlerType, MethodHandles.dropArguments(action, 0, signalType));
      for (String name : List.of("TERM", "INT", "HUP")) {
        signals.take(signalType.getConstructor(String.class), name, handler);
      }
      return signals;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JVM cannot handle signals", e);
    }
  }

  private synchronized void take(Constructor<?> newSignal, String name, Object handler)
      throws ReflectiveOperationException {
    try {
      Object signal = newSignal.newInstance(name);
      earlierHandlers.put(signal, install.invoke(null, signal, handler));
    } catch (InvocationTargetException e) {
      // The system has no such signal, or -Xrs keeps it from Java. It keeps its usual effect.
    }
  }

  @Override
  public synchronized void close() {
    try {
      for (Map.Entry<Object, Object> earlier : earlierHandlers.entrySet()) {
        install.invoke(null, earlier.getKey(), earlier.getValue());
      }
      earlierHandlers.clear();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JVM cannot handle signals", e);
    }
  }
}
