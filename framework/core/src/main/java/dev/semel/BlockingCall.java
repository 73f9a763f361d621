package dev.semel;

import org.jspecify.annotations.Nullable;

/** Code that waits for another system. See {@link Flow#mapBlocking}. */
@FunctionalInterface
public interface BlockingCall<K, V extends @Nullable Object, R extends @Nullable Object> {
  /** Returns the result. It runs on a thread of its own, which is interrupted at the timeout. */
  R apply(Call<K, V> call) throws Exception;
}
