package dev.semel.cli.file;

import static dev.semel.cli.text.Printable.quoted;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.semel.cli.text.Printable;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks that each line is one JSON object, and passes it on as written: no number is rounded. */
final class JsonLinesReader implements RowReader {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(Limits.JSON_DEPTH).build())
          .build();

  /** The parts of Jackson's messages that speak of its own API. */
  private static final Pattern JACKSON_ADVICE =
      Pattern.compile(
          ": enable `.*|, from `[^`]*`| \\((?:not recognized as one|for \\w+ starting).*");

  private final Lines lines;
  private final @Nullable String keyField;
  private final @Nullable String nullText;

  JsonLinesReader(Lines lines, ReadOptions options) {
    if (options.delimiter() != null
        || options.headerLine() != null
        || !options.nonData().equals(NonData.REFUSED)) {
      throw new BadFileException(
          "this is JSON Lines, which has no delimiter, header or rows to skip. If it is a table, give --format csv.");
    }
    this.lines = lines;
    this.keyField = options.keyField();
    this.nullText = options.nullText();
  }

  @Override
  public @Nullable Row next() throws IOException {
    String text;
    while ((text = lines.readLine()) != null) {
      if (!text.isBlank()) {
        return parse(lines.nextLine() - 1, text.strip());
      }
    }
    return null;
  }

  private Row parse(long line, String text) throws IOException {
    if (!text.startsWith("{")) {
      throw new BadFileException(
          line,
          text.startsWith("[")
              ? "this is an array, but each line must be one JSON object. jq -c '.[]' converts it."
              : quoted(text) + " is not a JSON object, as each line must be.");
    }
    try (JsonParser parser = JSON.createParser(text)) {
      parser.nextToken();
      Row row = readFields(line, text, parser);
      if (parser.currentLocation().getCharOffset() < text.length()) {
        throw new BadFileException(
            line, "text follows the JSON object. Each line must be just one.");
      }
      return row;
    } catch (JsonEOFException e) {
      throw new BadFileException(
          line,
          "the line ends inside a JSON object. Each must be whole on one line, as jq -c writes.");
    } catch (JsonProcessingException e) {
      String reason = JACKSON_ADVICE.matcher(e.getOriginalMessage()).replaceAll("");
      throw new BadFileException(line, "bad JSON: " + Printable.shortened(reason, 200) + ".");
    }
  }

  private Row readFields(long line, String text, JsonParser parser) throws IOException {
    StringBuilder edited = new StringBuilder();
    int copied = 0;
    boolean hasKeyField = false;
    String key = null;
    String name;
    while ((name = parser.nextFieldName()) != null) {
      JsonToken value = parser.nextToken();
      boolean isNull = value == JsonToken.VALUE_NULL;
      if (nullText != null
          && value == JsonToken.VALUE_STRING
          && nullText.equals(parser.getText())) {
        isNull = true;
        edited.append(text, copied, (int) parser.currentTokenLocation().getCharOffset());
        edited.append("null");
        copied = (int) parser.currentLocation().getCharOffset();
      }
      if (name.equals(keyField)) {
        if (value.isStructStart()) {
          throw new BadFileException(
              line, "the key field " + quoted(name) + " holds an object or an array.");
        }
        hasKeyField = true;
        key = isNull ? null : parser.getText();
      }
      parser.skipChildren();
    }
    if (keyField != null && !hasKeyField) {
      throw new BadFileException(
          line, "no field is named " + quoted(keyField) + ", as --key asks.");
    }
    return new Row(
        line, key, copied == 0 ? text : edited.append(text, copied, text.length()).toString());
  }
}
