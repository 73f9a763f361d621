package dev.semel.generator;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the interpreter says that a case must commit. */
final class Expected {
  /** By the sink's name. */
  final Map<String, List<Item>> output = new TreeMap<>();

  /** The part of the output that must not wait for the end of the input. */
  final Map<String, List<Item>> due = new TreeMap<>();

  final List<String> late = new ArrayList<>();
  final List<String> dead = new ArrayList<>();

  /** How many records each flow has had. */
  final Map<String, Integer> traffic = new HashMap<>();

  static String lateRecord(String step, String key, String value) {
    return key + "=" + value + " at " + step;
  }

  /** The value of a firing is in an internal form, and is left out. */
  static String deadLetter(String segment, String key, String value) {
    return key + (segment.startsWith("firing ") ? "" : "=" + value) + " from " + segment;
  }
}
