package dev.semel.internal.json.bytecode;

import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Tells whether a record's accessors and canonical constructor do only what the implicit ones do,
 * apart from {@link ConstructorChecks}. Reflection does not show that, but the class file does.
 * What it cannot prove it denies.
 */
public final class RecordCode {
  private static final int ILOAD = 0x15;
  private static final int ILOAD_0 = 0x1a;
  private static final int ALOAD_0 = 0x2a;
  private static final int IRETURN = 0xac;
  private static final int RETURN = 0xb1;
  private static final int GETFIELD = 0xb4;
  private static final int PUTFIELD = 0xb5;
  private static final int INVOKESPECIAL = 0xb7;

  /** The instructions for these types follow that for an int, and precede that for a reference. */
  private static final List<Class<?>> BEYOND_INT = List.of(long.class, float.class, double.class);

  private RecordCode() {}

  public static boolean keepsComponents(Class<?> record) {
    ClassFile file = ClassFile.of(record);
    RecordComponent[] components = record.getRecordComponents();
    try {
      return file != null
          && onlyAssigns(file, components)
          && Stream.of(components).allMatch(component -> onlyReturns(file, component));
    } catch (BufferUnderflowException e) {
      return false;
    }
  }

  private static boolean onlyReturns(ClassFile file, RecordComponent component) {
    ByteBuffer code = codeOf(file, component.getName(), MethodType.methodType(component.getType()));
    return next(code) == ALOAD_0
        && next(code) == GETFIELD
        && component.getName().equals(file.fieldAt(code.getChar()))
        && next(code) == IRETURN + kindOf(component.getType());
  }

  private static boolean onlyAssigns(ClassFile file, RecordComponent[] components) {
    Class<?>[] types = Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
    ByteBuffer code = codeOf(file, "<init>", MethodType.methodType(void.class, types));
    if (next(code) != ALOAD_0 || next(code) != INVOKESPECIAL) {
      return false;
    }
    code.getChar(); // A canonical constructor can call none but Record's.
    int[] slots = new int[types.length + 1];
    slots[0] = 1;
    Map<Integer, Class<?>> parameters = new HashMap<>();
    for (int i = 0; i < types.length; i++) {
      parameters.put(slots[i], types[i]);
      slots[i + 1] = slots[i] + (types[i] == long.class || types[i] == double.class ? 2 : 1);
    }
    if (types.length > 0 && !new ConstructorChecks(file, code, parameters).skipAll()) {
      return false;
    }
    for (int i = 0; i < types.length; i++) {
      if (next(code) != ALOAD_0
          || !loads(code, kindOf(types[i]), slots[i])
          || next(code) != PUTFIELD
          || !components[i].getName().equals(file.fieldAt(code.getChar()))) {
        return false;
      }
    }
    return next(code) == RETURN;
  }

  /** The first four slots have instructions of their own. */
  private static boolean loads(ByteBuffer code, int kind, int slot) {
    return slot < 4
        ? next(code) == ILOAD_0 + 4 * kind + slot
        : next(code) == ILOAD + kind && next(code) == slot;
  }

  private static int kindOf(Class<?> type) {
    return 1 + (type.isPrimitive() ? BEYOND_INT.indexOf(type) : BEYOND_INT.size());
  }

  private static ByteBuffer codeOf(ClassFile file, String name, MethodType type) {
    return ByteBuffer.wrap(file.codeOf(name, type.toMethodDescriptorString()));
  }

  private static int next(ByteBuffer code) {
    return Byte.toUnsignedInt(code.get());
  }
}
