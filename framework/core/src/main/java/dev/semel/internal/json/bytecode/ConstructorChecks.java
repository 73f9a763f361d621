package dev.semel.internal.json.bytecode;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;

/**
 * Recognizes the statements of a record's constructor that cannot change a component: tests of
 * immutable parameters, {@code requireNonNull}, and {@code copyOf} of a list, a set or a map. They
 * are too common to cost a value its fast path.
 *
 * <p>It accepts no other store into a parameter, and no {@code goto}, by which another value could
 * reach one of these stores.
 */
final class ConstructorChecks {
  private static final Set<Class<?>> SCALARS =
      Set.of(
          String.class, Long.class, Integer.class, Boolean.class, Double.class, BigDecimal.class);

  private static final int LDC = 0x12;
  private static final int LDC_W = 0x13;
  private static final int ALOAD = 0x19;
  private static final int ALOAD_0 = 0x2a;
  private static final int ASTORE = 0x3a;
  private static final int ASTORE_0 = 0x4b;
  private static final int POP = 0x57;
  private static final int INVOKESTATIC = 0xb8;
  private static final int NEW = 0xbb;
  private static final int CHECKCAST = 0xc0;
  private static final int IFNONNULL = 0xc7;
  private static final int NONE = -1;

  private static final String REQUIRE_NON_NULL = "java/util/Objects.requireNonNull";
  private static final Set<String> COPY_OF =
      Set.of("java/util/List.copyOf", "java/util/Set.copyOf", "java/util/Map.copyOf");

  private final ClassFile file;
  private final ByteBuffer code;

  /** The types of the parameters, by their slots. */
  private final Map<Integer, Class<?>> parameters;

  ConstructorChecks(ClassFile file, ByteBuffer code, Map<Integer, Class<?>> parameters) {
    this.file = file;
    this.code = code;
    this.parameters = parameters;
  }

  /** Moves past them, and returns whether they end at the first use of {@code this}. */
  boolean skipAll() {
    while (peek() != ALOAD_0) {
      int slot = takeSlot(ALOAD, ALOAD_0);
      if (!(slot == NONE ? skipHarmless() : skipUseOf(slot))) {
        return false;
      }
    }
    return true;
  }

  private boolean skipUseOf(int slot) {
    int start = code.position();
    if (skipCallThatKeeps(slot)) {
      return true;
    }
    code.position(start);
    if (take(IFNONNULL, 2) && peek() == NEW) {
      return true; // A null is refused.
    }
    code.position(start);
    Class<?> type = parameters.get(slot);
    return type != null
        && (type.isPrimitive()
            || SCALARS.contains(type)
            || type.isEnum()
            || (!type.isArray() && type.getPackageName().equals("java.time")));
  }

  private boolean skipCallThatKeeps(int slot) {
    boolean withMessage = take(LDC, 1) || take(LDC_W, 2);
    if (!take(INVOKESTATIC, 0)) {
      return false;
    }
    String method = file.methodAt(code.getChar());
    if (!method.equals(REQUIRE_NON_NULL) && (withMessage || !COPY_OF.contains(method))) {
      return false;
    }
    take(CHECKCAST, 2);
    return take(POP, 0) || takeSlot(ASTORE, ASTORE_0) == slot;
  }

  private boolean skipHarmless() {
    int operands = operandsOf(peek());
    return operands != NONE && take(peek(), operands);
  }

  /** Returns how many bytes follow an instruction, or {@link #NONE} if it may do harm. */
  private static int operandsOf(int opcode) {
    if (opcode <= 0x0f // constants
        || (opcode >= 0x1a && opcode <= 0x29) // loads of primitives
        || (opcode >= 0x57 && opcode <= 0x83) // the stack, and arithmetic
        || (opcode >= 0x85 && opcode <= 0x98)) { // conversions and comparisons
      return 0;
    }
    if (opcode >= 0x99 && opcode <= 0xa4) { // branches on numbers
      return 2;
    }
    return switch (opcode) {
      case 0xbf -> 0; // athrow
      case 0x10, LDC, 0x15, 0x16, 0x17, 0x18 -> 1; // constants, and loads of primitives
      case 0x11, LDC_W, 0x14, 0xb2, NEW -> 2; // constants, and getstatic
      case 0xb6, 0xb7, INVOKESTATIC, 0xc6, IFNONNULL -> 2; // calls, and branches on null
      case 0xb9, 0xba -> 4; // invokeinterface and invokedynamic
      default -> NONE;
    };
  }

  /** The first four slots have instructions of their own. */
  private int takeSlot(int general, int forSlotZero) {
    int slot = peek() - forSlotZero;
    if (slot >= 0 && slot < 4) {
      code.get();
      return slot;
    }
    return take(general, 0) ? Byte.toUnsignedInt(code.get()) : NONE;
  }

  private boolean take(int opcode, int operands) {
    boolean found = peek() == opcode;
    code.position(code.position() + (found ? 1 + operands : 0));
    return found;
  }

  private int peek() {
    return Byte.toUnsignedInt(code.duplicate().get());
  }
}
