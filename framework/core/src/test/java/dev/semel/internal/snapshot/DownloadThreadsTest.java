package dev.semel.internal.snapshot;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DownloadThreadsTest {
  private final DownloadThreads threads = new DownloadThreads();
  private final Semaphore gate = new Semaphore(0);
  private final List<String> done = new CopyOnWriteArrayList<>();

  @AfterEach
  void close() {
    gate.release(DownloadThreads.THREADS);
    threads.close();
  }

  @Test
  void theNewestSnapshotGoesFirst() throws Exception {
    occupyEveryThread();
    List<Thread> downloads = new ArrayList<>();
    for (int taken : List.of(10, 30, 20)) {
      downloads.add(queue(taken, nCopies(2, "at " + taken), done::add));
    }

    gate.release();
    for (Thread download : downloads) {
      download.join();
    }

    assertThat(done).containsExactly("at 30", "at 30", "at 20", "at 20", "at 10", "at 10");
  }

  @Test
  void anInterruptDropsTheFilesOfThatDownloadAlone() throws Exception {
    occupyEveryThread();
    Thread kept = queue(10, List.of("kept"), done::add);
    Thread dropped = queue(20, nCopies(3, "dropped"), done::add);

    dropped.interrupt();
    dropped.join();
    gate.release();
    kept.join();

    assertThat(done).containsExactly("kept");
  }

  @Test
  void aCopyHoldsACoreWhileItWritesButNotWhileItReads() throws Exception {
    Semaphore cores = new Semaphore(1);
    var in =
        new ByteArrayInputStream(new byte[] {1, 2, 3}) {
          @Override
          public int readNBytes(byte[] buffer, int offset, int length) {
            done.add("read, free " + cores.availablePermits());
            return super.readNBytes(buffer, offset, length);
          }
        };
    var out =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] buffer, int offset, int length) {
            done.add("write, free " + cores.availablePermits());
          }
        };

    Sha256.copy(in, out, 10, cores, bytes -> {});

    assertThat(done).containsExactly("read, free 1", "write, free 0", "read, free 1");
  }

  @Test
  void aFailedWriteFreesItsCore() throws Exception {
    Semaphore cores = new Semaphore(1);
    OutputStream broken = OutputStream.nullOutputStream();
    broken.close();

    assertThatThrownBy(
            () -> Sha256.copy(new ByteArrayInputStream(new byte[3]), broken, 10, cores, n -> {}))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(InterruptedIOException.class);
    assertThat(cores.availablePermits()).isOne();
  }

  /** Each permit of the gate then frees one. */
  private void occupyEveryThread() throws InterruptedException {
    var begun = new LinkedBlockingQueue<String>();
    queue(
        0,
        nCopies(DownloadThreads.THREADS, "slow"),
        file -> {
          begun.add(file);
          gate.acquireUninterruptibly();
        });
    for (int i = 0; i < DownloadThreads.THREADS; i++) {
      begun.take();
    }
  }

  /** Returns a thread that has handed in its files, and waits for them. */
  private Thread queue(long takenMillis, List<String> files, Consumer<String> work)
      throws InterruptedException {
    Thread download =
        new Thread(
            () -> {
              try {
                threads.forEach(takenMillis, files, work);
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            });
    download.start();
    while (Stream.of(download.getStackTrace())
        .noneMatch(
            frame ->
                frame.getClassName().endsWith(".FutureTask")
                    && frame.getMethodName().equals("get"))) {
      Thread.sleep(1);
    }
    return download;
  }
}
