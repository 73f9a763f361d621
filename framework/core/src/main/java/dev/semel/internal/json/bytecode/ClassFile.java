package dev.semel.internal.json.bytecode;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The code of a class's methods, as chapter 4 of the JVM's specification lays it out.
 *
 * <p>A bytecode library would refuse the class files of a JDK that is newer than itself, and could
 * clash with the application's version of it. The little that is read here is the same in all.
 */
final class ClassFile {
  private record Member(int owner, int nameAndType) {}

  private final Map<Integer, String> texts = new HashMap<>();
  private final Map<Integer, Member> members = new HashMap<>();
  private final Map<Integer, Integer> classes = new HashMap<>();
  private final Map<Integer, Integer> names = new HashMap<>();

  /** By name and descriptor. */
  private final Map<String, byte[]> code = new HashMap<>();

  private final int self;

  /** Returns null if the class's loader has no file for it, or one that is not understood. */
  static @Nullable ClassFile of(Class<?> type) {
    String path = "/" + type.getName().replace('.', '/') + ".class";
    try (InputStream file = type.getResourceAsStream(path)) {
      return file == null
          ? null
          : new ClassFile(new DataInputStream(new ByteArrayInputStream(file.readAllBytes())));
    } catch (IOException e) {
      return null;
    }
  }

  private ClassFile(DataInputStream in) throws IOException {
    in.skipNBytes(8); // The magic number and the version.
    readConstants(in);
    in.skipNBytes(2); // The modifiers.
    self = in.readUnsignedShort();
    in.skipNBytes(2); // The superclass.
    in.skipNBytes(2L * in.readUnsignedShort()); // The interfaces.
    readMembers(in); // The fields.
    readMembers(in); // The methods.
  }

  /** Returns the instructions of a method, which are none if there is no such method. */
  byte[] codeOf(String name, String descriptor) {
    return code.getOrDefault(name + descriptor, new byte[0]);
  }

  /** Returns the name of this class's own field that a constant refers to, or else null. */
  @Nullable String fieldAt(int constant) {
    Member field = members.get(constant);
    Integer name = field == null || field.owner != self ? null : names.get(field.nameAndType);
    return name == null ? null : texts.get(name);
  }

  /** Returns the method that a constant refers to, as in {@code java/util/List.copyOf}. */
  String methodAt(int constant) {
    Member method = members.get(constant);
    return method == null
        ? ""
        : texts.get(classes.get(method.owner)) + "." + texts.get(names.get(method.nameAndType));
  }

  private void readConstants(DataInputStream in) throws IOException {
    int count = in.readUnsignedShort();
    for (int index = 1; index < count; index++) {
      int tag = in.readUnsignedByte();
      switch (tag) {
        case 1 -> texts.put(index, in.readUTF());
        case 7 -> classes.put(index, in.readUnsignedShort());
        case 9, 10, 11 ->
            members.put(index, new Member(in.readUnsignedShort(), in.readUnsignedShort()));
        case 12 -> {
          names.put(index, in.readUnsignedShort());
          in.skipNBytes(2); // The descriptor.
        }
        case 8, 16, 19, 20 -> in.skipNBytes(2);
        case 15 -> in.skipNBytes(3);
        case 3, 4, 17, 18 -> in.skipNBytes(4);
        case 5, 6 -> {
          in.skipNBytes(8);
          index++; // A long or a double takes two places.
        }
        default -> throw new IOException("A constant has the unknown tag " + tag);
      }
    }
  }

  private void readMembers(DataInputStream in) throws IOException {
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      in.skipNBytes(2); // The modifiers.
      String member = texts.get(in.readUnsignedShort()) + texts.get(in.readUnsignedShort());
      for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
        String attribute = texts.get(in.readUnsignedShort());
        int bytesLeft = in.readInt();
        if ("Code".equals(attribute)) {
          in.skipNBytes(4); // The sizes of the stack and the locals.
          byte[] instructions = in.readNBytes(in.readInt());
          code.put(member, instructions);
          bytesLeft -= 8 + instructions.length;
        }
        in.skipNBytes(bytesLeft);
      }
    }
  }
}
