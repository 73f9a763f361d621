package dev.semel.internal.table;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.move.Entry;
import dev.semel.internal.move.KeyedMover;
import dev.semel.internal.move.Move;
import dev.semel.internal.move.Mover;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.tally.Multiset;
import dev.semel.internal.tally.StoredSets;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves what the left side of a {@link ForeignKeyJoin} keeps by foreign key. A new task needs a
 * copy of each right row that one of its left rows refers to, and those may come from many old
 * tasks. So all is first noted by foreign key, and then written in the order of the notes.
 *
 * <p>The right side knows its subscribers by their numbers, so it is copied too, with the new ones.
 */
public final class ForeignKeyMovers {
  // The subkeys of a foreign key's notes, in their order. A user's goes on with its task and key.
  private static final byte[] ROW = {0};
  private static final byte[] LARGE_ROW = {1};
  private static final byte USER = 2;
  private static final int USER_KEY_AT = 1 + Integer.BYTES;

  private final Move copies;

  /** Its notes have each foreign key's subscribers. */
  private final Move users;

  public ForeignKeyMovers(Move copies, Move users) {
    this.copies = copies;
    this.users = users;
  }

  private static ByteReader reader(Entry entry) {
    return new ByteReader(PackedBytes.rest(ValueCodec.payloadOf(entry.value())));
  }

  private static byte[] stored(Consumer<ByteWriter> cell) {
    ByteWriter out = new ByteWriter();
    cell.accept(out);
    return ValueCodec.stored(out.toArray());
  }

  public Mover ofCopies() {
    return new Mover() {
      @Override
      public void move(Entry entry) {
        if (entry.hasSubkey()) {
          noteRow(entry.key(), LARGE_ROW, entry.value());
          return;
        }
        ForeignKeyJoin.Copy copy = ForeignKeyJoin.Copy.read(reader(entry));
        if (!copy.answered) {
          throw copies.undrained();
        }
        StoredSets.headOf(copy.users).forEach(user -> noteUser(entry.key(), user));
        noteRow(entry.key(), ROW, stored(out -> Row.write(copy.row, out)));
      }

      @Override
      public void finish() {
        Rebuilder rebuilder = new Rebuilder();
        copies.forEachNote(rebuilder::accept);
        rebuilder.endOfForeignKey();
      }

      @Override
      public void describe(Entry entry, Contents contents) {
        if (!entry.hasSubkey()) {
          StoredSets.headOf(ForeignKeyJoin.Copy.read(reader(entry)).users)
              .forEach(user -> contents.add(user, entry.key()));
        }
      }
    };
  }

  /** For the users that a copy's own cell has no room for. */
  public Mover ofUsers() {
    return new Mover() {
      @Override
      public void move(Entry entry) {
        noteUser(entry.key(), StoredSets.memberIn(entry));
      }

      @Override
      public void describe(Entry entry, Contents contents) {
        contents.add(StoredSets.memberIn(entry), entry.key());
      }
    };
  }

  /** For the {@link ReferredRows}, once the left side has been moved. */
  public Mover ofReferredRows(Move right) {
    return new KeyedMover(right) {
      @Override
      public void move(Entry entry) {
        byte[] subscribers = requireNonNullElse(users.noted(entry.key(), Entry.NONE), Entry.NONE);
        super.move(with(entry, BitSet.valueOf(subscribers)));
      }

      /** A row has subscribers after the move just if it had any before. */
      @Override
      public void describe(Entry entry, Contents contents) {
        BitSet any = new BitSet();
        any.set(
            0,
            !entry.hasSubkey() && !ReferredRows.Referred.read(reader(entry)).subscribers.isEmpty());
        super.describe(with(entry, any), contents);
      }
    };
  }

  private static Entry with(Entry entry, BitSet subscribers) {
    if (entry.hasSubkey()) {
      return entry;
    }
    ReferredRows.Referred referred = ReferredRows.Referred.read(reader(entry));
    referred.subscribers = subscribers;
    return entry.withValue(stored(referred::write));
  }

  /** Copies differ only while an answer is on its way. */
  private void noteRow(byte[] foreignKey, byte[] subkey, byte[] row) {
    byte[] other = copies.noted(foreignKey, subkey);
    if (other == null) {
      copies.note(new Entry(foreignKey, subkey, row));
    } else if (!Arrays.equals(other, row)) {
      throw copies.undrained();
    }
  }

  private void noteUser(byte[] foreignKey, byte[] user) {
    ByteBuffer subkey =
        ByteBuffer.allocate(USER_KEY_AT + user.length).put(USER).putInt(copies.taskOf(user));
    copies.note(new Entry(foreignKey, subkey.put(user).array(), Entry.NONE));
  }

  /** Turns the notes into the entries of the new tasks. */
  private final class Rebuilder {
    private final BitSet subscribers = new BitSet();
    private byte[] foreignKey = Entry.NONE;
    private @Nullable Row row;
    private byte @Nullable [] largeRow;
    private Multiset members = new Multiset();

    void accept(Entry note) {
      if (Arrays.equals(note.subkey(), ROW)) {
        endOfForeignKey();
        foreignKey = note.key();
        row = Row.read(reader(note));
        largeRow = null;
      } else if (Arrays.equals(note.subkey(), LARGE_ROW)) {
        largeRow = note.value();
      } else {
        int task = ByteBuffer.wrap(note.subkey()).getInt(1);
        if (!subscribers.get(task)) {
          writeCopy();
          subscribers.set(task);
        }
        byte[] user = Arrays.copyOfRange(note.subkey(), USER_KEY_AT, note.subkey().length);
        Entry spilled = StoredSets.append(foreignKey, members, user);
        if (spilled != null) {
          users.put(task, spilled);
        }
      }
    }

    /** Writes that of the latest subscriber. */
    private void writeCopy() {
      int task = subscribers.length() - 1;
      if (task < 0) {
        return;
      }
      ForeignKeyJoin.Copy copy = new ForeignKeyJoin.Copy();
      copy.users = members;
      copy.answered = true;
      copy.row = row;
      copies.put(task, new Entry(foreignKey, Entry.NONE, stored(copy::write)));
      if (largeRow != null) {
        copies.put(task, new Entry(foreignKey, Entry.slots(Side.RIGHT), largeRow));
      }
      members = new Multiset();
    }

    void endOfForeignKey() {
      if (!subscribers.isEmpty()) {
        writeCopy();
        users.note(new Entry(foreignKey, Entry.NONE, subscribers.toByteArray()));
        subscribers.clear();
      }
    }
  }
}
