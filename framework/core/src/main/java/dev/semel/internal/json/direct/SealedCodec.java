package dev.semel.internal.json.direct;

import dev.semel.internal.json.jackson.Subtypes;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A sealed interface, whose values name their class in their first member. */
record SealedCodec(Map<String, ObjectCodec> byName, Map<Class<?>, Member> byClass)
    implements Codec {
  private static final Label FIRST = new Label(",\"" + Subtypes.MEMBER + "\":");

  record Member(String name, ObjectCodec codec) {}

  @Override
  public @Nullable Object read(Scanner in) throws Throwable {
    ObjectCodec member =
        in.open('{') && Subtypes.MEMBER.equals(in.readName()) ? byName.get(in.readString()) : null;
    return member == null ? null : member.reader().read(in, false);
  }

  @Override
  public boolean write(Object value, Output out) throws Throwable {
    Member member = byClass.get(value.getClass());
    int start = out.open();
    return member != null
        && start >= 0
        && out.put(FIRST)
        && out.putString(member.name)
        && member.codec.writer().write(value, out)
        && out.close(start, '{', '}');
  }
}
