package dev.semel.internal.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Finds the name that a misspelt one was meant to be. */
final class Spelling {
  /** Longer than any real name; bounds the work on absurd input. */
  private static final int MAX_COMPARED_CHARS = 80;

  private Spelling() {}

  static String nearest(String wrong, Collection<String> names) {
    String head = wrong.substring(0, Math.min(wrong.length(), MAX_COMPARED_CHARS));
    String plain = head.toLowerCase(Locale.ROOT).replace('_', '.').replace('-', '.');
    return names.stream()
        .min(
            Comparator.<String>comparingInt(name -> editDistance(plain, name))
                .thenComparing(Comparator.naturalOrder()))
        .orElseThrow();
  }

  private static int editDistance(String a, String b) {
    int[] row = new int[b.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
