package dev.semel.cli.file;

import static java.util.Comparator.comparingDouble;

import dev.semel.cli.text.Printable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a table's delimiter and header, where the options leave them open. */
final class Layout {
  private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');

  /** Excel's way to declare the delimiter. Saving the file again may quote or pad the line. */
  private static final Pattern SEP_LINE =
      Pattern.compile("(?i)\"?sep=([^\"\\r\\n])\"?[,;\\t ]*+[\\r\\n]");

  private static final Comparator<Sample> BEST_FIRST =
      comparingDouble(Sample::fit).reversed().thenComparingInt(Sample::titleRows);

  private Layout() {}

  /**
   * Moves {@code text} to the header, and returns the first rows from there.
   *
   * @param preferred wins if it splits the file as well as any other; 0 for no preference
   */
  static Sample detect(Lines text, ReadOptions options, char preferred, Consumer<String> notes)
      throws IOException {
    List<Character> candidates = options.format() == Format.TSV ? List.of('\t') : DELIMITERS;
    Matcher declared = SEP_LINE.matcher(text.peek());
    if (declared.lookingAt()) {
      candidates = List.of(declared.group(1).charAt(0));
      text.skipTo(2);
    }
    if (options.delimiter() != null) {
      candidates = List.of(options.delimiter());
    }
    if (options.headerLine() != null) {
      text.skipTo(options.headerLine());
    }

    String ahead = text.peek();
    List<Sample> samples = new ArrayList<>();
    for (char delimiter : candidates) {
      samples.add(Sample.of(ahead, text.nextLine(), delimiter, options));
    }
    Sample best = choose(samples, preferred);
    if (best.titleRows() > 0) {
      long headerLine = best.rows().get(0).line();
      notes.accept(
          "the header is taken to be line %d, below a title. If it is not, give --header-line."
              .formatted(headerLine));
      text.skipTo(headerLine);
    }
    if (options.headerLine() == null
        && !best.rows().isEmpty()
        && Headings.startsWithData(best.rows())) {
      long line = best.rows().get(0).line();
      throw new BadFileException(
          line,
          """
          the row holds a number, so it looks like data and not like a header. Put a row of names \
          above it, or give --header-line %d if it is the header."""
              .formatted(line));
    }
    return best;
  }

  private static Sample choose(List<Sample> samples, char preferred) {
    List<Sample> ranked = samples.stream().filter(Sample::splits).sorted(BEST_FIRST).toList();
    if (ranked.isEmpty()) {
      // One column. The delimiter still matters, as it may not appear outside quotes.
      return samples.stream()
          .filter(sample -> sample.delimiter() == preferred)
          .findAny()
          .orElse(samples.get(0));
    }
    List<Sample> tied =
        ranked.stream().filter(sample -> BEST_FIRST.compare(sample, ranked.get(0)) == 0).toList();
    for (Sample sample : tied) {
      if (tied.size() == 1 || sample.delimiter() == preferred) {
        return sample;
      }
    }
    throw new BadFileException(
        tied.get(0).rows().get(0).line(),
        "the delimiter could be %s or %s. Name it with --delimiter."
            .formatted(shown(tied.get(0).delimiter()), shown(tied.get(1).delimiter())));
  }

  static String shown(char delimiter) {
    return Printable.quoted(String.valueOf(delimiter));
  }
}
