package dev.semel.chaos.rig;

import java.util.Locale;

/** The values of {@code group.protocol}. */
public enum Protocol {
  CLASSIC,
  CONSUMER;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
