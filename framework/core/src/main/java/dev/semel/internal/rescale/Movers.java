package dev.semel.internal.rescale;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.aggregate.Accumulators;
import dev.semel.internal.aggregate.PagesMover;
import dev.semel.internal.debezium.KeyFormsMover;
import dev.semel.internal.join.JoinLogs;
import dev.semel.internal.join.RecordLogMover;
import dev.semel.internal.move.Entry;
import dev.semel.internal.move.KeyedMover;
import dev.semel.internal.move.LeftBehind;
import dev.semel.internal.move.Move;
import dev.semel.internal.move.Mover;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueueMover;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.table.FailedRowsMover;
import dev.semel.internal.table.ForeignKeyMovers;
import dev.semel.internal.time.TimersMover;
import dev.semel.internal.window.StoredAccumulators;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Gives each state of a rescale its {@link Mover}. A kind of state that has none here is refused.
 */
final class Movers {
  private final Target target;
  private final Function<StateSpec, Move> moves;
  private final Map<String, Mover> made = new HashMap<>();

  Movers(Target target, Function<StateSpec, Move> moves) {
    this.target = target;
    this.moves = moves;
  }

  /** Returns a stage's states in the order in which they must be moved. */
  static List<StateSpec> inOrder(Stage stage) {
    return stage.states().stream()
        .sorted(Comparator.comparing(state -> state.kind() == StateKind.BuiltIn.PAGES))
        .toList();
  }

  Mover of(StateSpec state) {
    Mover mover = made.get(state.name());
    if (mover == null) {
      mover =
          state.kind() instanceof StateKind.BuiltIn kind ? ofBuiltIn(state, kind) : ofOwner(state);
      made.put(state.name(), mover);
    }
    return mover;
  }

  private Mover ofOwner(StateSpec state) {
    StateKind kind = state.kind();
    if (kind instanceof StateKind.Plain) {
      // A value of an earlier version has the author's own layout, and no pages.
      ValueCodec codec = target.plan().codecs().of(state.name(), state.values(), null);
      return withAccumulators(
          state,
          entry ->
              codec.needsMigration(entry.value())
                  ? List.of()
                  : List.of(ByteBuffer.wrap(entry.value())));
    } else if (kind instanceof StateKind.Sessions) {
      return withAccumulators(state, StoredAccumulators::ofSessions);
    } else if (kind instanceof StateKind.Sliding) {
      return withAccumulators(state, StoredAccumulators::ofSliding);
    } else if (JoinLogs.isLog(state)) {
      return new RecordLogMover(moves.apply(state));
    } else if (kind instanceof StateKind.OtherJoin
        || kind instanceof StateKind.Groups
        || kind instanceof StateKind.TableJoin) {
      return new KeyedMover(moves.apply(state));
    }
    throw new SemelException(
        "The state '%s' is a %s, which cannot be rescaled.".formatted(state.name(), kind.text()));
  }

  private Mover ofBuiltIn(StateSpec state, StateKind.BuiltIn kind) {
    Move move = moves.apply(state);
    return switch (kind) {
      case DEDUPLICATION, DEADLINES, JOIN_BUCKETS, TABLE_CHANGES, SHARES, JOINED_ROWS ->
          new KeyedMover(move);
      case TIMERS -> new TimersMover(move);
      case SORT, WALL_CLOCK_QUEUE -> new TimerQueueMover(move, null);
      case EVENT_TIME_QUEUE -> ofEventTimeQueue(state, move);
      case JOIN_LOG -> new RecordLogMover(move);
      case PAGES ->
          new PagesMover(StateSpec.ownerOf(state.name()), owner(state).contents().get(0), move);
      case FRAME_SUMS ->
          pagesOf(state).map(pages -> pages.ofSums(move)).orElseGet(() -> new KeyedMover(move));
      case OLDER_SESSIONS -> withAccumulators(state, StoredAccumulators::ofOlderSession);
      case FAILED_ROWS -> new FailedRowsMover(move);
      case KEY_FORMS -> new KeyFormsMover(move);
      case COPIES -> foreignKeysOf(state).orElseThrow().ofCopies();
      case MULTISETS ->
          foreignKeysOf(state).map(ForeignKeyMovers::ofUsers).orElseGet(() -> new KeyedMover(move));
      case REFERRED_ROWS ->
          target.stage().states().contains(state)
              ? new KeyedMover(move)
              : foreignKeysOf(state).orElseThrow().ofReferredRows(move);
      case MARKS -> new LeftBehind(move, TimerQueueMover::isPage);
      case PENDING_RECORDS, CALLS -> new LeftBehind(move, Entry::hasSubkey);
      case UPSTREAM_WATERMARKS ->
          new LeftBehind(move, entry -> false); // Each sender tells its own as it starts.
    };
  }

  private Mover ofEventTimeQueue(StateSpec state, Move move) {
    if (Accumulators.isCleanup(state)) {
      return new LeftBehind(move, TimerQueueMover::isPage); // Its entries are due as they are made.
    }
    return new TimerQueueMover(
        move,
        sibling(state, StateKind.BuiltIn.TIMERS).map(this::of).orElse(null)
                instanceof TimersMover timers
            ? timers::inEventTime
            : null);
  }

  private Mover withAccumulators(StateSpec state, PagesMover.Finder finder) {
    Move move = moves.apply(state);
    return pagesOf(state)
        .map(pages -> pages.ofAccumulators(move, finder))
        .orElseGet(() -> new KeyedMover(move));
  }

  private Optional<PagesMover> pagesOf(StateSpec state) {
    return sibling(state, StateKind.BuiltIn.PAGES).map(pages -> (PagesMover) of(pages));
  }

  private Optional<ForeignKeyMovers> foreignKeysOf(StateSpec state) {
    return sibling(state, StateKind.BuiltIn.COPIES)
        .map(
            copies ->
                new ForeignKeyMovers(
                    moves.apply(copies),
                    moves.apply(sibling(state, StateKind.BuiltIn.MULTISETS).orElseThrow())));
  }

  private StateSpec owner(StateSpec state) {
    return requireNonNull(target.plan().states().get(StateSpec.ownerOf(state.name())));
  }

  /** Returns the state of this kind that the same step keeps. */
  private Optional<StateSpec> sibling(StateSpec state, StateKind kind) {
    return target.plan().states().values().stream()
        .filter(
            other ->
                other.kind() == kind
                    && StateSpec.ownerOf(other.name()).equals(StateSpec.ownerOf(state.name())))
        .findFirst();
  }
}
