package dev.semel.state;

import dev.semel.internal.state.KeyedList;
import java.util.Iterator;
import java.util.Objects;

/**
 * The list of the current record's key. Each element is stored by itself, so a change writes only
 * that element and the list's bounds. Elements may not be null. Valid only during the call that it
 * was given to, and on that thread.
 */
@SuppressWarnings("unchecked") // Only T gets in, and the serde gives it back.
public final class ListState<T> implements Iterable<T> {
  private final KeyedList list;

  ListState(KeyedList list) {
    this.list = list;
  }

  /** Returns the number of elements, without reading them. */
  public int size() {
    return list.size();
  }

  /** Returns whether there are no elements. */
  public boolean isEmpty() {
    return list.size() == 0;
  }

  /** Appends an element. */
  public void add(T element) {
    list.add(Objects.requireNonNull(element, "element"));
  }

  /** Returns the element at {@code index}, or throws {@link IndexOutOfBoundsException}. */
  public T get(int index) {
    return (T) list.get(index);
  }

  /** Replaces the element at {@code index}, or throws {@link IndexOutOfBoundsException}. */
  public void set(int index, T element) {
    list.set(index, Objects.requireNonNull(element, "element"));
  }

  /** Removes and returns the oldest element, or throws {@link java.util.NoSuchElementException}. */
  public T removeFirst() {
    return (T) list.removeFirst();
  }

  /** Removes every element, at the cost of one write each. */
  public void clear() {
    list.clear();
  }

  /** Returns the elements, oldest first. The list may be changed meanwhile. */
  @Override
  public Iterator<T> iterator() {
    return (Iterator<T>) list.iterator();
  }
}
