package dev.semel.internal.key;

/**
 * How a writer lays out JSON: all of a document but the content of its strings and numbers.
 *
 * @param names a digest of its field names, in any order
 * @param whole a digest of its names, punctuation and white space, in order
 */
record JsonLayout(long names, long whole) {
  static final JsonLayout NONE = new JsonLayout(0, 0);

  /** Returns whether bytes from an unknown serde are a JSON object, by their looks. */
  static boolean isObject(byte[] bytes) {
    return bytes.length > 4
        && bytes[0] == '{'
        && (bytes[1] == '"' || isSpace(bytes[1]))
        && bytes[bytes.length - 1] == '}';
  }

  static JsonLayout of(byte[] json) {
    long names = 0;
    long whole = Digest.EMPTY;
    for (int at = 0; at < json.length; ) {
      int from = at++;
      if (json[from] == '"') {
        boolean ascii = true;
        for (; at < json.length && json[at] != '"'; at += json[at] == '\\' ? 2 : 1) {
          ascii &= json[at] >= 0;
        }
        at = Math.min(at + 1, json.length);
        if (colonFollows(json, at)) {
          long name = Digest.of(json, from, at);
          names += name;
          whole = Digest.add(whole ^ name, ':');
        } else {
          whole = Digest.add(whole, ascii ? 'a' : 'u');
        }
      } else if (isMark(json[from])) {
        whole = Digest.add(whole, json[from]);
      } else {
        while (at < json.length && !isMark(json[at])) {
          at++;
        }
        whole = Digest.add(whole, '#');
      }
    }
    return new JsonLayout(names, whole);
  }

  private static boolean colonFollows(byte[] json, int from) {
    int at = from;
    while (at < json.length && isSpace(json[at])) {
      at++;
    }
    return at < json.length && json[at] == ':';
  }

  private static boolean isMark(byte b) {
    return isSpace(b) || "{}[],:".indexOf(b) >= 0;
  }

  private static boolean isSpace(byte b) {
    return b == ' ' || b == '\n' || b == '\r' || b == '\t';
  }
}
