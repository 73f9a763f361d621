package dev.semel.internal.loop;

import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The context class loader of Semel's threads. Kafka's clients find classes by name through it:
 * their own, Semel's assignor, and the author's plug-ins. A thread inherits it from the one that
 * makes it. Immutable.
 */
public final class ContextLoader {
  private final @Nullable ClassLoader loader;

  private ContextLoader(@Nullable ClassLoader loader) {
    this.loader = loader;
  }

  /** Returns that of this thread, for work that it leaves to threads which are not its own. */
  public static ContextLoader current() {
    return new ContextLoader(Thread.currentThread().getContextClassLoader());
  }

  /** Returns the one that has loaded a class. */
  public static ContextLoader of(Class<?> type) {
    return new ContextLoader(type.getClassLoader());
  }

  /**
   * Returns this thread's, if that sees Semel and the caller. Otherwise the result looks in Semel's
   * own loader, then in the caller's, and then in this thread's.
   */
  public static ContextLoader forCaller(Class<?> caller) {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    if (context != null && sees(context, ContextLoader.class) && sees(context, caller)) {
      return new ContextLoader(context);
    }
    return new ContextLoader(
        new Joined(Stream.of(caller.getClassLoader(), context).filter(Objects::nonNull).toList()));
  }

  private static boolean sees(ClassLoader loader, Class<?> type) {
    try {
      return Class.forName(type.getName(), /* initialize= */ false, loader) == type;
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
  }

  /** Does the work on this thread, which then has its own loader again. */
  public <T> T call(Supplier<T> work) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return work.get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  /** Semel's loader, as the parent, and others after it. */
  private static final class Joined extends ClassLoader {
    private final List<ClassLoader> others;

    Joined(List<ClassLoader> others) {
      super("semel", ContextLoader.class.getClassLoader());
      this.others = others;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      for (ClassLoader other : others) {
        try {
          return other.loadClass(name);
        } catch (ClassNotFoundException e) {
          // The next may have it.
        }
      }
      throw new ClassNotFoundException(name);
    }

    @Override
    protected @Nullable URL findResource(String name) {
      return others.stream()
          .map(other -> other.getResource(name))
          .filter(Objects::nonNull)
          .findFirst()
          .orElse(null);
    }

    /** Leaves out what the parent has, since the loaders may share an ancestor. */
    @Override
    protected Enumeration<URL> findResources(String name) {
      Set<String> seen = new HashSet<>();
      getParent().resources(name).forEach(url -> seen.add(url.toString()));
      List<URL> found = new ArrayList<>();
      for (ClassLoader other : others) {
        other.resources(name).filter(url -> seen.add(url.toString())).forEach(found::add);
      }
      return Collections.enumeration(found);
    }
  }
}
