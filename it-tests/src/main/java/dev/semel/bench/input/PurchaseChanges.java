package dev.semel.bench.input;

import dev.semel.bench.job.Job;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Seeded changes of purchases, and of a second table: customers, or a delivery for each purchase.
 * Of the changes of a row, a twentieth delete it. A tenth give a purchase another customer.
 */
public final class PurchaseChanges implements TableChanges {
  private static final long SEED = 19_950_315;
  private static final int DELETED = -1;
  private static final int PURCHASES_PER_CUSTOMER = 30;

  /** What is computed, and so what the second table is. */
  public enum Query {
    GROUP_BY,
    KEY_JOIN,
    FOREIGN_KEY
  }

  /** How keys are drawn. */
  public enum Keys {
    UNIFORM,
    /**
     * A hundredth of the rows gets nearly half of the changes, and likewise for customers'
     * purchases.
     */
    SKEWED,
    /** Each change adds a purchase, with a customer of its own. */
    USED_ONCE
  }

  private final Query query;
  private final Keys draw;
  private final int rows;
  private final int secondRows;
  private final int loaded;
  private final BitSet second = new BitSet();
  private final int[] keys;
  private final int[] customers;
  private final int[] cents;

  /** The load has every row once, and so many further changes. */
  public PurchaseChanges(Query query, Keys draw, int rows, int warmUp, int timed) {
    this.query = query;
    this.draw = draw;
    this.rows = draw == Keys.USED_ONCE ? rows + warmUp + timed : rows;
    this.secondRows =
        query == Query.KEY_JOIN || draw == Keys.USED_ONCE
            ? this.rows
            : rows / PURCHASES_PER_CUSTOMER;
    int first = query == Query.GROUP_BY ? 0 : secondRows;
    this.loaded = first + rows + warmUp;
    this.keys = new int[loaded + timed];
    this.customers = new int[keys.length];
    this.cents = new int[keys.length];
    generate(first, first + rows);
  }

  private void generate(int firstPurchase, int firstChange) {
    SplittableRandom random = new SplittableRandom(SEED);
    // A customer's change then touches a tenth as many results as those of purchases do.
    double secondShare =
        switch (query) {
          case GROUP_BY -> 0;
          case KEY_JOIN -> 0.5;
          case FOREIGN_KEY -> 0.1 / PURCHASES_PER_CUSTOMER;
        };
    int[] customerOf = new int[rows];
    for (int i = 0; i < keys.length; i++) {
      boolean fresh = i < firstChange || draw == Keys.USED_ONCE;
      second.set(i, fresh ? i < firstPurchase : random.nextDouble() < secondShare);
      cents[i] = !fresh && random.nextInt(20) == 0 ? DELETED : random.nextInt(100_000);
      if (second.get(i)) {
        keys[i] =
            fresh
                ? i
                : query == Query.KEY_JOIN ? draw(random, secondRows) : random.nextInt(secondRows);
        continue;
      }
      keys[i] = fresh ? i - firstPurchase : draw(random, rows);
      if (fresh || random.nextInt(10) == 0) {
        customerOf[keys[i]] =
            draw == Keys.USED_ONCE ? (int) (keys[i] * 1_000_003L % rows) : draw(random, secondRows);
      }
      customers[i] = customerOf[keys[i]];
    }
  }

  private int draw(SplittableRandom random, int bound) {
    return (int) (bound * Math.pow(random.nextDouble(), draw == Keys.SKEWED ? 6 : 1));
  }

  @Override
  public Feed feed() {
    return new Feed(this, List.of(Job.INPUT, Job.SECOND_INPUT), keys.length, this::record);
  }

  private ProducerRecord<String, String> record(int index) {
    boolean deleted = cents[index] == DELETED;
    return second.get(index)
        ? new ProducerRecord<>(
            Job.SECOND_INPUT,
            (query == Query.KEY_JOIN ? "p" : "c") + keys[index],
            deleted ? null : "{" + secondFields(index) + "}")
        : new ProducerRecord<>(
            Job.INPUT, "p" + keys[index], deleted ? null : "{" + purchaseFields(index) + "}");
  }

  private String purchaseFields(int index) {
    return "\"customer\":\"c"
        + customers[index]
        + "\",\"cents\":"
        + cents[index]
        + ",\"memo\":\"invoice "
        + Long.toHexString(new SplittableRandom(index).nextLong())
        + "\"";
  }

  private String secondFields(int index) {
    return "\"name\":\"name " + index + "\",\"region\":\"r" + cents[index] % 100 + "\"";
  }

  @Override
  public int loaded() {
    return loaded;
  }

  @Override
  public Map<String, String> resultAfter(int records) {
    int[] purchases = latest(records, false, rows);
    int[] others = latest(records, true, secondRows);
    Map<String, String> result = new HashMap<>();
    long[] counts = new long[secondRows];
    long[] sums = new long[secondRows];
    for (int index : purchases) {
      if (index != DELETED) {
        counts[customers[index]]++;
        sums[customers[index]] += cents[index];
        int other = others[query == Query.KEY_JOIN ? keys[index] : customers[index]];
        if (other != DELETED) {
          result.put(
              "p" + keys[index], "{" + purchaseFields(index) + "," + secondFields(other) + "}");
        }
      }
    }
    for (int customer = 0; query == Query.GROUP_BY && customer < secondRows; customer++) {
      if (counts[customer] > 0) {
        result.put(
            "c" + customer,
            "{\"purchases\":" + counts[customer] + ",\"cents\":" + sums[customer] + "}");
      }
    }
    return result;
  }

  /** Returns the index of the record that holds each of a table's rows. */
  private int[] latest(int records, boolean ofSecond, int size) {
    int[] indexes = new int[size];
    Arrays.fill(indexes, DELETED);
    for (int i = 0; i < records; i++) {
      if (second.get(i) == ofSecond) {
        indexes[keys[i]] = cents[i] == DELETED ? DELETED : i;
      }
    }
    return indexes;
  }
}
