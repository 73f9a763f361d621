package dev.semel.internal.loop;

import dev.semel.internal.failure.Outage;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * Work that one thread does a step at a time. Other threads reach it only through methods that post
 * mail, which runs on the loop's thread, in the order posted. The mailbox has no bound of its own:
 * each kind of mail is bounded by whoever sends it.
 */
public abstract class Loop {
  /** What {@link #step} returns when only mail can bring more work. */
  public static final long UNTIL_MAIL = TimeUnit.SECONDS.toNanos(60);

  private final Queue<Runnable> mailbox = new ConcurrentLinkedQueue<>();
  private volatile Runnable wake = () -> {};
  private volatile boolean ending;
  private final Outage outage = new Outage(() -> ending);

  /** Does a slice of work, and returns how many nanoseconds may pass before the next. */
  public abstract long work();

  /** Frees what the loop holds. Runs once, on the loop's thread, after its last step. */
  public void close() {}

  /** Reads the mail and does a slice of work. Returns how long to sleep unless mail comes. */
  public final long step() {
    readMail();
    return ending ? 0 : work();
  }

  public final boolean hasMail() {
    return !mailbox.isEmpty();
  }

  /** Sets what rouses the loop's thread. */
  public final void onMail(Runnable wake) {
    this.wake = wake;
  }

  /** Asks that there be no further step. Any thread. */
  public final void end() {
    ending = true;
    wake.run();
  }

  public final boolean ending() {
    return ending;
  }

  /** Returns the wait of its thread for a service that a serde calls. */
  public final Outage outage() {
    return outage;
  }

  public final void post(Runnable mail) {
    mailbox.add(mail);
    wake.run();
  }

  public final void readMail() {
    for (Runnable mail; (mail = mailbox.poll()) != null; ) {
      mail.run();
    }
  }
}
